# shellcheck shell=sh
# What runs in a command's own session, and then becomes the command. $0 is the
# job's folder. Descriptor 5 is the command's stderr, and ours goes to run in supervisor.sh.

# refuse WHAT CODE: the command did not start.
refuse() {
	echo "refused $1 $2" >&2
	exit 1
}

# find_program NAME SEARCH_PATH: what execvp would say. The builtins know it
# without a fork, and an exit status of 127 would not tell us.
find_program() {
	case $1 in
	*/*) remaining=: ;;
	*) remaining=$2: ;;
	esac
	code=ENOENT
	while [ -n "$remaining" ]; do
		candidate=${remaining%%:*} remaining=${remaining#*:}
		candidate=${candidate:+$candidate/}$1
		[ -f "$candidate" ] && [ -x "$candidate" ] && return
		[ ! -e "$candidate" ] || code=EACCES
	done
	refuse program $code
}

# await_request SUPERVISOR TAG: runs one line of input. A cut line fails the read.
await_request() {
	# shellcheck disable=SC2034 # The line uses it.
	nl=${IFS#??}
	IFS= read -r request && echo "$1 $2" >owner && true >whole || exit
	# These may have been killed while we waited. The dd before a tee would notice too late.
	kill -0 "$1" || exit
	for stream in out err; do
		! read -r tee <"$stream-tee" || kill -0 "$tee" || exit
	done
	eval "$request"
}

# announce: comes just before the command. A terminal has its own.
announce() { :; }

# launch FOLDER PROGRAM SEARCH_PATH ENVIRONMENT ARGV...
launch() {
	if ! cd -P -- "$1" 2>/dev/null; then
		case $(find "$1/." -prune 2>&1) in
		*': Not a directory') refuse folder ENOTDIR ;;
		*': No such file or directory') refuse folder ENOENT ;;
		*' links' | *' loop') refuse folder ELOOP ;;
		*) refuse folder EACCES ;;
		esac
	fi
	find_program "$2" "$3"
	eval "$4" 2>/dev/null
	# bash's exec takes one off.
	[ -z "$BASH_VERSION" ] || SHLVL=$((SHLVL + 1))
	shift 4
	# Without a PATH, sh would look in the working folder.
	[ -n "${PATH+set}" ] || set -- /usr/bin/env -- "$@"
	# The claim comes last, so that until now a stop or a new link can take it instead.
	echo $$ >"$0/pid" && set -C && echo started >"$0/claim" && echo started >&2 && [ ! -e "$0/status" ] || exit
	announce
	exec 2>&5 5>&-
	exec "$@"
}
