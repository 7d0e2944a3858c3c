# shellcheck shell=sh
# shellcheck disable=SC2154 # walk.sh comes first.
# Sends the ignore files, and guesses from them what need not be read. git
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

# guess_from FILE FOLDER: adds its lines to $guesses, or to $spared, as patterns for -path.
guess_from() {
	case $2 in *"$nl"*) return ;; esac
	readable "$1" || return
	while [ $((${#guesses} + ${#spared})) -lt 16384 ] && { read -r line || [ -n "$line" ]; }; do
		rule=${line#!} && rule=${rule%"$cr"} && rule=${rule%/} && rule=${rule#'**/'}
		[ ${#rule} -lt 256 ] || continue
		case $rule in
		'' | '#'* | *\\* | */) continue ;;
		*/*) if [ "${1%/*}" = "$2" ]; then paths=$2/${rule#/}; else continue; fi ;;
		'*'*) paths=$2/$rule ;;
		*) paths="$2/$rule$nl$2/*/$rule" ;;
		esac
		case $line in
		'!'*) spared=$spared$nl$paths ;;
		*) guesses=$guesses$nl$paths ;;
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
