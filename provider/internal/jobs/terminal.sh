# shellcheck shell=sh
# shellcheck disable=SC2154 # $mark, $modes, $setsid and $keeper come with the request.
# The leader of a terminal's session. It is a job without a spool, whose folder holds:
#
#   owner       the keeper's pid and tag
#   pid         our own, since the job is the whole session
#   claim       as for any job
#   device      the terminal's path
#   command/    what run keeps of the command
#
# The keeper stands outside the session, and ends what is left of it after a
# hang-up or the leader's end. $keeper is its library.

# start_keeper GRACE: the keeper prints a word once a hang-up cannot reach it and it owns the job.
start_keeper() {
	# shellcheck disable=SC2016 # It is a script for that shell.
	printf '%s\n' "$keeper" "keep_terminal $$ $1" | case $setsid in
	*/perl) exec "$setsid" -MPOSIX -e 'setsid; exec @ARGV' -- /bin/sh -c 'eval "$(cat)"' "$0" ;;
	*) exec "${setsid%% *}" /bin/sh -c 'eval "$(cat)"' "$0" ;;
	esac 3>&- 4>&- &
}

# run_in_parts PART...: the launcher's input is the terminal, so its script goes in the
# environment. It tells of the start itself, or an early signal would miss the command.
run_in_parts() {
	names='' parts=''
	while [ $# -gt 0 ]; do
		export "DSH_PART$#=$1"
		names="$names DSH_PART$#" parts="$parts\$DSH_PART$#"
		shift
	done
	run "announce() { echo '${mark}started'; }; eval \"unset $names; $parts\""
}

# lead_terminal JOB GRACE ROWS COLUMNS LAUNCH_SCRIPT_PART...
lead_terminal() {
	exec 3>&1 4>&1 6<&0 2>/dev/null
	stty "$modes"
	stty rows "$3" cols "$4"
	stty iutf8
	# The claim comes last, so that a stop that is too late for it finds the rest.
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	if ! { [ -O "${1%/*}" ] && mkdir -- "$1" "$1/command" && cd -- "$1" && tty >device && echo $$ >pid &&
		[ -n "$(start_keeper "$2")" ] && (set -C && echo started >"$1/claim"); }; then
		record unclaimed
		exit 1
	fi

	# The keys for these reach us too, until the command takes the terminal for itself.
	trap : INT QUIT
	# As sh, bash would not remark on a signal that ends the command.
	# shellcheck disable=SC3040 # Only bash gets it.
	[ -z "$BASH_VERSION" ] || set +o posix
	job=$1/command setsid=
	cd command || exit
	shift 4
	run_in_parts "$@"
	eval "$keeper"
	note_session "${job%/*}"
	exit
}
