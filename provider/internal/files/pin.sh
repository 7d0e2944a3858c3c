# shellcheck shell=sh
# We write unconfined, while a confined command may turn any name in the workspace
# into a link that leads out of it. So a save pins its folder by standing in it, and
# holds its files open. It gives a name only to a call that follows no link there.

# shellcheck disable=SC2154 # $has_proc comes from look.sh.

# Without -T, mv and ln follow a link to a folder. An mv that knows it complains about the path.
case $(mv -T /dev/null/a /dev/null/b 2>&1) in
*/dev/null/*) as_named=-T ;;
*) as_named= ;;
esac

# pin REAL: enters that folder, if that is still its real path. "" is the root.
pin() {
	stand_in "$1/" && [ "${PWD%/}" = "$1" ]
}

# held_as DESCRIPTOR ./NAME: sets $held to a path that no link can redirect. Without
# /proc, the name must do.
held_as() {
	if [ -n "$has_proc" ]; then held=/proc/$$/fd/$1; else held=$2; fi
	[ -f "$held" ]
}

# hold DESCRIPTOR ./NAME: opens a regular file to read, which is harmless wherever the
# name leads, and then asks the kernel where the open file lies.
hold() {
	[ -f "$2" ] && [ ! -L "$2" ] && eval "command exec $1<\"\$2\"" && held_as "$1" "$2" || return
	[ -n "$has_proc" ] || return 0
	lies_at=$(readlink "$held") should_be=${PWD%/}${2#.}
	[ "${lies_at%/*}" = "${should_be%/*}" ]
}

# hold_new DESCRIPTOR ./NAME: makes a file and opens it to write. With -C, the shell
# follows a link only to what is no regular file.
hold_new() {
	set -C
	eval "command exec $1>\"\$2\"" && held_as "$1" "$2"
	set +C -- $?
	return "$1"
}

# let_go: no command may inherit them, and not every file system renames an open file.
let_go() {
	exec 8<&- 9<&-
}

# rename ./FROM ./TO
rename() {
	mv -f ${as_named:+"$as_named"} "$1" "$2"
}

# add_name ./FROM ./TO: unlike mv, it refuses a name that is taken.
add_name() {
	ln ${as_named:+"$as_named"} "$1" "$2"
}
