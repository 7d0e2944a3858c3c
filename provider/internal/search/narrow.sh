# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # walk.sh comes first; lists are split at newlines.
# shellcheck disable=SC2094 # cmp only reads.
# Finds the lines that may match: first the files, in parallel, and then the
# lines of those few, once it is known which of them are binary or UTF-16.

# probe_tools: what is not POSIX only adds speed.
probe_tools() {
	ff=$(printf '\377') fe=$(printf '\376') nul=$(printf '[^\001-\377]')
	knows_nul=false
	# busybox takes -a and -I, and ignores them.
	if [ "$(printf '\0\0\n' | grep -acE "^.$nul\$"; printf 'a\0\n' | grep -Ic a; printf '\351\n' | grep -Ic '')" = "1${nl}0${nl}1" ]; then
		knows_nul=true
	fi 2>/dev/null
	export ff fe nul knows_nul
}

# select_files: reads names that end in NUL, and prints those of the files that
# hold a candidate or may be UTF-16.
select_files() {
	# The lone byte also ends the reading of a binary file early.
	if $knows_nul; then set -- -e "$ff"; else set -- -e "$ff$fe" -e "$fe$ff"; fi
	if [ -n "$literals" ]; then set -- "$@" -F -e "$literals"; else set -- "$@" -E -e "$expression"; fi
	workers=$(getconf _NPROCESSORS_ONLN 2>/dev/null) || workers=1
	[ "$workers" -le 8 ] 2>/dev/null || workers=8
	# Whole lines, or the workers would mix their names.
	if echo --version | xargs -P 2 grep --line-buffered >/dev/null 2>&1; then
		xargs -0 -n 800 -P "$workers" grep --line-buffered -l "$@" /dev/null
	else
		xargs -0 grep -l "$@" /dev/null
	fi
}

# with_nul_among FILE...
with_nul_among() {
	if $knows_nul; then
		grep -al "$nul" /dev/null "$@"
	elif [ -n "$(cat /dev/null "$@" | tr -dc '\0' | tr '\0' x | head -c 1)" ] 2>/dev/null; then
		for file; do
			tr -d '\0' <"$file" 2>/dev/null | cmp -s - "$file" || printf '%s\n' "$file"
		done
	fi
}

# examine FILE...: prints the last byte of each text file, the names of those that hold a
# NUL, and the first two bytes of every file. The pipes let the three run side by side.
examine() {
	head -c 2 /dev/null "$@" | {
		# Drops those that have a NUL near the start.
		# shellcheck disable=SC2046 # A list.
		if $knows_nul; then set -- $(grep -Il '' /dev/null "$@"); fi
		with_nul_among "$@" | {
			echo ends
			tail -c 1 /dev/null "$@"
			printf '\nbinaries\n'
			cat
		}
		echo starts
		cat
	}
}

# sort_out FILE...: prints the unusual ones, "usual", and the other text files. Unusual are a
# NUL, UTF-16, a last CR, which grep would pass off as CRLF, and a name that could not be
# told from the number of a line. Two bytes cannot pass for a title.
sort_out() {
	examine "$@" | tr '\0' ' ' | awk '
		function set_apart(file) { if (!apart[file]++) print file }
		/^(ends|binaries|starts)$/ { part = $0; next }
		/^==> / { name = substr($0, 5, length($0) - 8); if (part == "ends") texts[++count] = name; next }
		part == "ends" && ($0 == "\r" || name ~ /:[0-9]/) { set_apart(name) }
		part == "binaries" { set_apart($0) }
		part == "starts" && ($0 == "\377\376" || $0 == "\376\377") { set_apart(name) }
		END { print "usual"; for (at = 1; at <= count; at++) if (!apart[texts[at]]) print texts[at] }'
}

# search_files FILE...: the usual ones together, and the others one by one.
search_files() {
	# shellcheck disable=SC2046 # A list.
	set -- $(sort_out "$@")
	apart=
	while [ "${1:?nothing sorted the files out}" != usual ]; do
		apart=$apart$1$nl
		shift
	done
	shift
	section lines
	grep -anE -e "$expression" /dev/null "$@"
	search_each $apart
}

# introduce NAME FILE: sets $position to that of the first NUL, from 1, or to 0.
# It numbers a last line that ends in a CR, and fails if there is nothing left to do.
introduce() {
	if [ ! -r "$2" ]; then
		[ ! -e "$2" ] || printf 'grep: %s: Permission denied\n' "$1" >&2
		return 1
	fi
	tell about "$1"
	case $(head -c 2 <"$2" | od -An -tx1 | tr -d ' ') in
	fffe | feff)
		tell nul 0
		section utf16
		cat <"$2"
		return 1
		;;
	esac
	# cmp says "... differ: byte 12, line 1", or char for byte.
	position=$(tr '\0' x <"$2" 2>/dev/null | cmp - "$2")
	position=${position%,*}
	position=${position##* }
	tell nul "${position:=0}"
	[ -z "$(tail -c 1 <"$2" | tr -dc '\r')" ] || tell unended $(($(wc -l <"$2") + 1))
}

# search_each FILE...: rg reads blocks of whole lines, 64 KiB or enough for one,
# and stops before the first that holds a NUL.
search_each() {
	for file; do
		introduce "$file" "$file" || continue
		section numbered
		if [ "$position" -eq 0 ]; then
			grep -anE -e "$expression" <"$file"
		elif [ "$position" -gt 65536 ]; then
			count=$({ head -c $((position - 1)) <"$file" && echo; } | awk -v block=65536 '
				{ size = length($0) + 1 }
				offset + size > start + block { start = offset; count = NR - 1; while (size > block) block *= 3 }
				{ offset += size }
				END { print count + 0 }')
			[ "$count" -eq 0 ] || head -n "$count" <"$file" | grep -anE -e "$expression"
		fi
	done
}

# search_named_file: rg searches all of it, binary or not.
search_named_file() {
	probe_tools
	if [ ! -f "$root" ]; then
		# A pipe or a device can be read only once.
		tell about .
		tell nul 0
	elif ! introduce . "$root"; then
		return
	elif [ "$position" -eq 0 ] || $knows_nul; then
		section numbered
		grep -anE -e "$expression" <"$root"
		return
	fi
	section plain
	cat <"$root"
}
