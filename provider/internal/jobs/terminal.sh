# shellcheck shell=sh
# shellcheck disable=SC2154 # $modes, $setsid and $keeper come with the request.
# The leader of a terminal's session. It is a job without a spool, whose folder holds:
#
#   owner       the keeper's pid and tag
#   pid         our own, since the job is the whole session
#   device      the terminal's path
#   groups      more process groups of the session, where only we can tell
#   command/    what run keeps of the command
#
# The keeper stands outside the session, and ends what is left of it after a hang-up.

# lead_terminal JOB ROWS COLUMNS LAUNCH_ARGUMENT...
lead_terminal() {
	exec 3>&1 4>&1 6<&0 2>/dev/null
	stty "$modes"
	stty rows "$2" cols "$3"
	stty iutf8
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	if ! { [ -O "${1%/*}" ] && mkdir -- "$1" "$1/command" && cd -- "$1" && tty >device && echo $$ >pid; }; then
		record unclaimed
		exit 1
	fi
	# shellcheck disable=SC2016 # It is a script for that shell.
	printf %s "$keeper" | case $setsid in
	*/perl) exec "$setsid" -MPOSIX -e 'setsid; exec @ARGV' -- /bin/sh -c 'eval "$(cat)"' "$0" ;;
	*) exec "${setsid%% *}" /bin/sh -c 'eval "$(cat)"' "$0" ;;
	esac >/dev/null 3>&- 4>&- &
	echo "$! $0" >owner

	# The keys for these reach us too, until the command takes the terminal for itself.
	trap : INT QUIT
	# As sh, bash would not remark on a signal that ends the command.
	# shellcheck disable=SC3040 # Only bash gets it.
	[ -z "$BASH_VERSION" ] || set +o posix
	job=$1/command setsid=
	cd command || exit
	shift 3
	if (cd -P -- "$1" && find_program "$2" "$3"); then record started; fi
	run "$@"
	note_groups "${job%/*}"
	exit
}
