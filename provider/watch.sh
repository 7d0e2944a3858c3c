# shellcheck shell=sh
# shellcheck disable=SC2154 # The stat options come from look.sh.

# digest PATH...: changes with each file, and with the entries of each folder. What
# happens inside a folder's folders does not count, so they give only their names.
digest() {
	find -H "$@" -maxdepth 1 -type d -print -o -exec stat "$stat_flag" "$stat_format $stat_name" -- {} + 2>&1 |
		{ cksum || md5sum; } 2>/dev/null # Not every busybox has cksum.
}

# poll LAST PATH...: a digest of them all and, unless that is LAST, one of each.
poll() {
	last=$1
	shift
	all=$(digest "$@")
	echo "$all"
	[ "$all" != "$last" ] || return 0
	if [ $# = 1 ]; then echo "$all"; else for path; do digest "$path"; done; fi
}
