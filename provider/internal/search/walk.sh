# shellcheck shell=sh
# shellcheck disable=SC2016,SC2086,SC2154 # The settings come first; lists are split at newlines.
# Walks a tree for a search without rg. All of it is in $library, for the shells
# that find and xargs start. Nothing here decides: it may send too much, and it
# reports whatever it leaves out.

unset GREP_OPTIONS POSIXLY_CORRECT
nl='
'
IFS=$nl
set -f
# No path is "never".
guesses='' spared=never
call='eval "$library"; "$@"'

# tell SECTION TEXT
tell() {
	section "$1"
	printf %s "$2"
}

# report SECTION PATH...: find calls this and note_rules in the midst of its own output.
report() {
	section "$1"
	shift
	printf '%s\0' "$@"
	section entries
} >&3

# survey ACTION: the first visit.
survey() {
	exec 3>&1
	cd -P . || exit
	working=$PWD
	tell working "$PWD"
	if [ ! -e "$root" ]; then
		section unreachable
		ls -dL "$root" 2>&1
	elif [ ! -d "$root" ]; then
		if [ "$1" = walk_and_list ]; then tell entries "0 ././/$nl"; else search_named_file; fi
	elif ! cd -P "$root" 2>/dev/null; then
		echo 'find: .: Permission denied' >&2
	else
		tell real "$PWD"
		if $obey_rules; then note_outer_rules; fi
		if $guess; then guess_ignored; fi
		"$1" .
	fi
}

# revisit ACTION PATH...: for what the first visit should not have left out.
revisit() {
	exec 3>&1
	cd -P . && working=$PWD && cd -P "$root" || exit
	excluded=''
	"$@"
}

# any_of TEST PATTERN...: sets $any to words for find.
any_of() {
	primary=$1 any=
	shift
	for pattern; do any="$any$nl-o$nl$primary$nl$pattern"; done
	any=${any#"$nl-o"}
}

# walk HOW FIND_ACTION...: applies it to the files under $starts. HOW is "quietly"
# or "reporting". No -exec stands in parentheses: busybox would never run it.
walk() {
	how=$1
	shift
	any_of -path $outlines
	set -- -type f '(' $any ')' "$@"

	any_of -name $excluded && prune=$any
	any_of -path $guesses && prune=$prune${prune:+${any:+$nl-o}}$any
	if [ -n "$prune" ]; then
		set -- -o "$@"
		[ "$how" = quietly ] || set -- -exec sh -c "$call" sh report skipped {} + "$@"
		any_of -path $spared
		set -- -type d ! -name . '(' $prune ')' ! '(' $any ')' -prune "$@"
	fi

	if $obey_rules && [ "$how" = reporting ]; then
		# The test that fails lets the rest apply to these too.
		set -- '(' -name '.*ignore' -o -name .git -o -name .jj ')' \
			-exec sh -c "$call" sh note_rules "$working" {} + -path never -o "$@"
	fi
	eval "find $starts \"\$@\""
}

# start_from PATH...: a path may hold a newline, so $starts names variables.
start_from() {
	starts='' count=0
	while [ $((count += 1)) -le $# ]; do
		eval "start$count=\${$count}"
		starts="$starts \"\$start$count\""
	done
}

# walk_and_list FOLDER...
walk_and_list() {
	start_from "$@"
	section entries
	if find /dev/null -printf '' 2>/dev/null; then
		walk reporting -printf '%T@ %p//\n'
	elif stat -c %y . >/dev/null 2>&1; then
		walk reporting -exec stat -c '%y %n//' {} +
	else
		walk reporting -exec stat -f '%Fm %N//' {} +
	fi
}

# walk_and_search FOLDER...: all ignore files are sent before the first line.
walk_and_search() {
	start_from "$@"
	probe_tools
	# Names go on in lines, so one with a newline is reported in place of being printed.
	set -- -path "*$nl*"
	# So is a large one that seems ignored, such as a log. A glob would overrule that.
	if [ -n "$guesses" ] && [ "$outlines" = '*' ]; then
		any_of -path $guesses && set -- "$@" -o -size +128 '(' $any ')'
		any_of -path $spared && set -- "$@" ! '(' $any ')'
	fi
	candidates=$(walk reporting '(' "$@" -o ! -print0 ')' -exec sh -c "$call" sh report deferred {} + | select_files)
	if $want_sample; then
		# rg fails if it finds no file to search, and a few names mostly settle that.
		section sample
		walk quietly -print0 2>/dev/null | head -c 4096
	fi
	[ -z "$candidates" ] || printf '%s\0' $candidates | xargs -0 -n 1000 sh -c "$call" sh search_files
}
