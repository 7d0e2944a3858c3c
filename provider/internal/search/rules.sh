# shellcheck shell=sh
# shellcheck disable=SC2154 # walk.sh comes first.
# Sends the ignore files, and guesses from them which folders need no walk. git
# is not run: a repository's config could make it run anything.

readable() {
	[ -f "$1" ] && [ -r "$1" ]
}

# send SECTION FILE: rg passes over an ignore file that it cannot read.
send() {
	if readable "$2"; then
		section "$1"
		cat <"$2"
	fi
}

# first_line FILE: sets $line.
first_line() {
	line=
	readable "$1" && { read -r line <"$1" || [ -n "$line" ]; }
}

# send_exclude PATH: .git is a file in a linked worktree, whose excludes are the main one's.
send_exclude() {
	common=$1
	if [ -f "$1" ]; then
		first_line "$1" && own=${line#gitdir: } && [ "$own" != "$line" ] || return
		# rg takes a relative one from its working folder.
		case $own in /*) ;; *) own=$working/$own ;; esac
		first_line "$own/commondir" || return
		case $line in /*) common=$line ;; .*) common=$own/$line ;; *) common=$working/$line ;; esac
	fi
	send .git/info/exclude "$common/info/exclude"
}

# note_rules WORKING_FOLDER PATH...
note_rules() {
	working=$1
	shift
	for path; do
		[ -e "$path" ] || continue
		folder=${path%/*}
		tell about "${folder:-/}"
		case ${path##*/} in
		.jj) section repository ;;
		.git) section repository && send_exclude "$path" ;;
		.gitignore | .ignore | .rgignore) send "${path##*/}" "$path" ;;
		esac
	done
	section entries
} >&3

# note_outer_rules: those of the folders above, and git's global ones.
note_outer_rules() {
	above=${PWD%/}
	while [ -n "$above" ]; do
		above=${above%/*}
		note_rules "$working" "$above/.git" "$above/.jj" "$above/.gitignore" "$above/.ignore" "$above/.rgignore"
	done

	settings=${XDG_CONFIG_HOME:-$HOME/.config}/git global=
	for config in "$HOME/.gitconfig" "$settings/config"; do
		if [ -n "$global" ] || ! readable "$config"; then continue; fi
		global=$(awk 'tolower($0) ~ /^[ \t]*excludesfile[ \t]*=/ {
			sub(/^[^=]*=[ \t]*"?[ \t]*/, ""); sub(/[ \t]*"?[ \t\r]*$/, "")
			if ($0 ~ /^[^ \t]+$/) { print; exit }
		}' <"$config")
	done
	case $global in
	'') global=$settings/ignore ;;
	'~'*) global=$HOME${global#?} ;;
	[!/]*) global=$working/$global ;;
	esac
	send global "$global"
}

# guess_from FILE FOLDER: adds its lines to $guesses, as patterns for -path.
guess_from() {
	case $2 in *"$nl"*) return ;; esac
	readable "$1" || return
	while [ ${#guesses} -lt 16384 ] && { read -r line || [ -n "$line" ]; }; do
		line=${line%"$cr"} && line=${line%/} && line=${line#'**/'}
		[ ${#line} -lt 256 ] || continue
		case $line in
		'' | [#!]* | '*.'* | *\\* | */) ;;
		*/*) [ "${1%/*}" != "$2" ] || guesses="$guesses$nl$2/${line#/}" ;;
		*) guesses="$guesses$nl$2/$line$nl$2/*/$line" ;;
		esac
	done <"$1"
}

# guess_ignored: a wrong guess costs a round trip, and a missing one a needless walk.
guess_ignored() {
	cr=$(printf '\r')
	guess_from ./.ignore .
	guess_from ./.rgignore .
	top=${PWD%/}
	while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
	set +f
	if [ -n "$top" ]; then
		[ "$top" = "$PWD" ] || guess_from "$top/.gitignore" .
		for file in ./.gitignore ./*/.gitignore ./*/*/.gitignore; do guess_from "$file" "${file%/*}"; done
	else
		for file in ./*/.git; do guess_from "${file}ignore" "${file%/*}"; done
	fi
	set -f
}
