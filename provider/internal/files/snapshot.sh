# shellcheck shell=sh
# The state of the many paths that DSH looks at between two steps.

# shellcheck disable=SC2154 # The stat options and $due come from look.sh.

# absent PATH: surely so, and not merely out of reach.
absent() {
	above=$1
	while [ ! -e "$above" ]; do
		[ ! -L "$above" ] || return
		above=${above%/*}
		above=${above:-/}
	done
	[ "$above" != "$1" ] && [ -d "$above" ] && [ -x "$above" ]
}

# skills DIR...: the version of each skill in those folders, with a fork only if one of them exists.
skills() {
	count=$#
	for path; do
		[ ! -d "$path" ] || set -- "$@" "$path"/*.md "$path"/*/SKILL.md
	done
	shift "$count"
	[ $# -eq 0 ] || section_later skills "$(stat -L "$stat_flag" "$stat_format $stat_name" -- "$@" 2>/dev/null)"
}

# describe_all PATH...: sets $statuses to a line of stat for each, and takes a look that is due.
describe_all() {
	if [ $# -gt 0 ] && [ -e "$due" ] && statuses=$(stat -L "$stat_flag" "$stat_format" -- "$due" "$@" 2>/dev/null); then
		look_if_due "${statuses%%"$newline"*}"
		statuses=${statuses#*"$newline"}
	else
		look_if_due ''
		statuses=
		[ $# -eq 0 ] || statuses=$(stat -L "$stat_flag" "$stat_format" -- "$@" 2>&1)
	fi
}

# describe_present PATH...: sets $found to a digit for each path, 0 if it is absent, and describes the others.
describe_present() {
	count=$# found=
	for path; do
		if absent "${path#+}"; then found=${found}0; else found=${found}1 && set -- "$@" "${path#+}"; fi
	done
	shift "$count"
	describe_all "$@"
}

# snapshot LIMIT PATH...: those digits and lines, all with one fork. A "+" before a path
# asks for its content too.
snapshot() {
	limit=$1
	shift
	describe_present "$@"
	section_later snapshot "$found$newline$statuses"
	for path; do
		if [ "${path#+}" != "$path" ] && [ -f "${path#+}" ]; then
			section_later wanted "${path#+}"
			content "${path#+}" "$limit"
		fi
	done
}
