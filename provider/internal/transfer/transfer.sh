# shellcheck shell=sh
# shellcheck disable=SC2154 # The stat options come from look.sh.
# The machine's side of a copy. Each function runs in a subshell. ROOT is an
# absolute path, and the names under it start with "./".

# GNU tar would read a backslash in a name as an escape, and macOS's would add "._" files.
TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1
export TAR_OPTIONS COPYFILE_DISABLE

enter() {
	command -v tar >/dev/null || { echo 'copying a folder needs tar on the machine: install it there' >&2 && exit 1; }
	cd -P -- "$1" 2>/dev/null || { echo "cannot enter $1: check that it exists, and its permissions" >&2 && exit 1; }
}

describe() {
	stat -L "$stat_flag" "$stat_format" -- "$1"
}

# inventory ROOT: "VERSION ./NAME//" for all that is in it, since no path holds two slashes.
inventory() {
	enter "$1"
	find . -exec stat "$stat_flag" "$stat_format $stat_name//" -- {} + || :
}

# pack ROOT NAME...: leaves out what it cannot read.
pack() {
	enter "$1"
	shift
	for name; do
		[ -L "$name" ] || { [ -f "$name" ] && [ -r "$name" ]; } || unreadable=1
	done
	if [ -n "${unreadable-}" ]; then
		for name; do
			shift
			if [ -L "$name" ] || { [ -f "$name" ] && [ -r "$name" ]; }; then set -- "$@" "$name"; fi
		done
	fi
	[ $# = 0 ] || exec tar -cf - "$@"
}

# send_stripe FILE DD_OPERAND...: and remarks on what the file has become.
send_stripe() {
	file=$1
	shift
	complaint=$(dd if="$file" "$@" 2>&1 >&4) || { echo "$complaint" >&2 && return 1; }
	describe "$file" >&2
} 4>&1

# make_folders ROOT NAME...: parents first. Prints each that cannot be used, behind
# "b" if something else is in its place and "c" if it is closed. One of our own that is
# read-only is opened until restore_folders.
make_folders() {
	enter "$1"
	shift
	blocked=
	for name; do
		shift
		case $name in "${blocked:-/}"/*) continue ;; esac
		if [ -L "$name" ] || { [ -e "$name" ] && [ ! -d "$name" ]; }; then
			blocked=$name
			printf 'b%s\0' "$name"
		elif [ ! -e "$name" ]; then
			set -- "$@" "$name"
		elif [ ! -w "$name" ] || [ ! -x "$name" ]; then
			[ "$name" != ./. ] && chmod u+rwx "$name" 2>/dev/null && continue
			blocked=${name%/.}
			printf 'c%s\0' "$name"
		fi
	done
	[ $# = 0 ] || mkdir -m 700 -- "$@"
}

# unpack ROOT STAGE...: each stage lies in the folder that its files are for, so
# that a rename publishes them. The archive ends with a file named as the stages
# are, because a cut looks like its end.
unpack() {
	enter "$1"
	shift
	last=${1##*/}
	# When it succeeds, tar may still remark on a time that is ahead of this machine's clock.
	if mkdir -m 700 -- "$@" && complaint=$(tar -xpof - 2>&1) && [ -e "$1/$last" ]; then
		for stage; do (publish "$stage"); done
	else
		echo "${complaint-}" >&2
		failed=1
	fi
	rm -rf -- "$@"
	[ -z "${failed-}" ]
}

publish() {
	cd -P -- "$1" || return
	set --
	for name in * .[!.]* ..?*; do
		if [ "$name" != "$last" ] && { [ -L "./$name" ] || [ -e "./$name" ]; }; then set -- "$@" "./$name"; fi
	done
	[ $# = 0 ] || exec mv -f -- "$@" "${PWD%/*}/"
}

# restore_folders ROOT MODE NAME... MODE NAME...: the archive holds the same folders,
# for their times. busybox's tar leaves the mode of a folder that exists.
restore_folders() {
	enter "$1"
	shift
	tar -xpof - || failed=1
	gathered=
	for word in "$@" end; do
		case $word in
		./*) set -- "$@" "$word" ;;
		*)
			[ -z "$gathered" ] || chmod "$@" || failed=1
			set -- "$word"
			gathered=1
			;;
		esac
	done
	[ -z "${failed-}" ]
}

# take_stripe FILE DD_OPERAND...
take_stripe() {
	file=$1
	shift
	exec dd of="$file" conv=notrunc "$@"
}

# publish_file FILE SIZE MODE TIME: FILE lies in its stage.
publish_file() {
	info=$(describe "$1") || return
	# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
	set -- "$@" $info
	[ "${10}" = "$2" ] || { echo 'the staged copy is incomplete' >&2 && return 1; }
	touch -t "$4" -- "$1" && chmod "$3" "$1" && mv -f -- "$1" "${1%/*/*}/"
}
