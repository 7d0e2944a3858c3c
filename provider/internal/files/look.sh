# shellcheck shell=sh
# Looking at files. Paths are absolute. A fork costs about a millisecond, so
# builtins do what they can.

# A version is raw mode, permissions, owner, group, links, size, device, inode,
# mtime and ctime. BSD's is padded to the same fields.
if stat -c %f / >/dev/null 2>&1; then
	stat_flag=-c stat_name=%n stat_format='%f %a %u %g %h %s %d %i %y %z'
else
	stat_flag=-f stat_name=%N stat_format='%Xp %Mp%03Lp %u %g %l %z %d %i - %Fm +0000 - %Fc +0000'
fi

# shellcheck disable=SC3013 # Every sh that we meet has -ef.
if [ "/proc/$$/fd/8" -ef /dev/null ] 8</dev/null; then has_proc=yes; else has_proc=; fi

# stand_in FOLDER: sets $PWD to its real path. bash works that out from the name, which
# may lead elsewhere by then, so the kernel is asked.
stand_in() {
	cd -P -- "$1" || return
	[ -z "$has_proc" ] || cd -P /proc/self/cwd || return
} 2>/dev/null

# resolve PATH: sets $real to the real path of the part that exists, plus the rest.
resolve() {
	real=$1 rest=
	while [ ! -e "$real" ] && [ "$real" != / ]; do
		rest=/${real##*/}$rest real=${real%/*}
		real=${real:-/}
	done
	hops=0
	while [ ! -d "$real" ] && [ -L "$real" ] && [ $((hops += 1)) -le 40 ]; do
		# The dot protects newlines at the end of the link's text.
		link=$(readlink -- "$real" && echo .)
		link=${link%??}
		case $link in
		/*) real=$link ;;
		*) real=${real%/*}/$link ;;
		esac
	done
	if ! stand_in "$real"; then
		rest=/${real##*/}$rest
		stand_in "${real%/*}/" || return
	fi
	real=${PWD%/}$rest
	# A path may start with two slashes, and some shells keep them.
	real=/${real#"${real%%[!/]*}"}
}

# version PATH [STATUS]: sets $info to the file's version, or fails with stat's complaint
# in it. STATUS is its line from a stat of several files.
version() {
	info=$2
	[ -n "$info" ] || info=$(stat -L "$stat_flag" "$stat_format" -- "$1" 2>&1) || return
	case $info in
	# BSD's stat falls back to the link itself.
	a*) info='stat: No such file or directory' && return 1 ;;
	# Whole-second times would hide a change of the same size. Not every busybox has cksum.
	8*'.000000000 +0000') info="$info $({ cksum || md5sum; } 2>/dev/null <"$1")" ;;
	esac
}

# content PATH LIMIT: prints one byte too many if the file is longer than LIMIT.
content() {
	section content
	head -c $(($2 + 1)) -- "$1" 2>/dev/null && return
	section unreadable
	{ head -c 1 -- "$1" >/dev/null; } 2>&1
}

# short_text PATH SIZE: content that a variable can hold leaves with the rest of the reply.
# A NUL is dropped, which shows in the length. bash would write it line by line.
short_text() {
	[ -z "$BASH_VERSION" ] && [ "$2" -gt 0 ] && [ "$2" -le 65536 ] || return
	text=$(head -c $(($2 + 1)) -- "$1" 2>/dev/null && echo .) && [ ${#text} -eq $(($2 + 1)) ] || return
	section_later content "${text%.}"
}

# look PATH LIMIT [STATUS]: the real path, the version and, up to LIMIT bytes, the content.
# The version is taken first: a change in between then makes a save stale, never wrong.
look() {
	resolve "$1"
	section_later look "$real"
	if version "$1" "$3"; then
		section_later version "$info"
		# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
		set -- "$1" "$2" $info
		if [ "$2" -gt 0 ] && [ -f "$1" ] && [ "$8" -le "$2" ]; then short_text "$1" "$8" || content "$1" "$2"; fi
	else
		section_later error "$info"
		if [ -L "$1" ]; then section_later dangling ''; fi
	fi
}

# look_soon PATH LIMIT: a look that shares the stat of a snapshot. That, or look_if_due, must follow.
due=
look_soon() {
	due=$1 due_limit=$2
}

# look_if_due [STATUS]
look_if_due() {
	[ -z "$due" ] || look "$due" "$due_limit" "$1"
	due=
}

# piece PATH OFFSET LENGTH: for a large file on a machine without SFTP.
piece() {
	look "$1" 0
	[ -f "$1" ] || return 0
	if [ -r "$1" ]; then
		section piece
		{ tail -c +$(($2 + 1)) -- "$1" | head -c "$3"; } 2>/dev/null
	else
		content "$1" 0
	fi
}

# look_at_link PATH: the version of PATH itself.
look_at_link() {
	if [ ! -L "$1" ]; then
		look "$1" 0
		return
	fi
	section_later look "$1"
	section version
	stat "$stat_flag" "$stat_format" -- "$1"
}

# list DIR: its entries as "VERSION ./NAME/", since no name holds a slash, and
# then a look at each link.
list() {
	look "$1" 0
	[ -d "$1" ] || return 0
	if [ ! -r "$1" ] || ! stand_in "$1"; then
		section forbidden
		return
	fi
	listed=${PWD%/}
	section entries
	find . ! -name . -prune -exec stat "$stat_flag" "$stat_format $stat_name/" -- {} + 2>/dev/null
	for entry in "$listed"/* "$listed"/.[!.]* "$listed"/..?*; do
		[ -L "$entry" ] || continue
		section link
		printf %s "${entry##*/}"
		look "$entry" 0
	done
}
