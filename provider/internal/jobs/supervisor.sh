# shellcheck shell=sh
# shellcheck disable=SC2154 # $setsid and $launcher are set before.
# The supervisor of one job. It runs unconfined, in the channel's own shell, and
# outlives the link. In the job's folder it keeps:
#
#   owner           once the request has come: its pid and its tag, by which that pid
#                   is verified; then its successor's
#   pid             the command's pid, which is also its session and its group
#   claim           made once, by whoever comes first. It has text if the command started
#   out.N, err.N    the output from byte N on, until the client has it
#   whole           present while those hold every byte
#   remarks         what the launcher and its waiter say
#   status          how the command ended
#   freed           present once its pid may be given to another process
#   drained         present once all its output is in the folder
#
# The folder holds only plain files and none is ever run: a pipe there would be a
# way out of a read-only sandbox.
#
# All of it starts before the command is known, so that a warm shell can do that
# while it waits. The launcher (launcher.sh) reads the request.

segment_bytes=1048576
spool_bytes=16777216

# record TEXT: a note to the client, on the channel's stderr.
record() {
	section "$1" >&3
}

# count_reads: sets $reads from dd's report, which a warning may precede, and
# $bytes too unless this dd does not tell.
count_reads() {
	reads='' bytes=''
	while IFS='+ ' read -r first second words; do
		[ "$words" != 'records in' ] || reads=$((first + second))
		[ "${second%s}" != byte ] || bytes=$first
	done
	[ -n "$reads" ]
}

# dd_was_killed: it has left no report, although tee found room and there still is some.
dd_was_killed() {
	[ "$copied" -eq 0 ] && [ -e "$stream-reads" ] && [ ! -s "$stream-reads" ] && echo >"$stream-reads"
}

# pump STREAM: copies input to output and to the spool, and waits while that is
# full. dd passes on each read at once, and stops now and then to let us count.
# The total tells the client how many bytes to expect, or -1 if we cannot count.
pump() {
	exec 7<&0
	stream=$1 offset=0 size=0
	set -- 0
	while :; do
		dd bs=32768 count=256 <&7 2>"$stream-reads" | tee -a "$stream.$offset" &
		echo $! >"$stream-tee"
		wait $!
		copied=$?
		wait
		if [ $copied -ne 0 ] || ! count_reads <"$stream-reads"; then
			# With no room for a spool the job still runs; it only cannot be resumed.
			rm -f whole
			# A tee or dd that was killed may have taken bytes with it, so it leaves no total.
			[ $copied -gt 128 ] || dd_was_killed || record "$stream -1"
			exec cat
		fi
		if [ -n "$bytes" ]; then size=$((size + bytes)); else size=$(($(wc -c <"$stream.$offset"))); fi
		[ "$reads" -eq 256 ] || break
		[ "$size" -ge $segment_bytes ] || continue
		offset=$((offset + size)) size=0
		true >"$stream.$offset"
		set -- "$@" $offset
		while [ $((offset - $1)) -gt $spool_bytes ]; do
			if [ -e "$stream.$1" ]; then sleep 0.05; else shift; fi
		done
	done
	total="$stream $((offset + size))"
	echo "$total" >"$stream-total" || record "$total"
}

# relay STREAM: the attachment to the channel. When it fails or is killed, the
# output goes on into the spool alone.
relay() {
	exec 7<&0
	cat <&7 &
	echo $! >"$1-relay"
	wait $!
	failed=$?
	true >"$1-relay"
	[ $failed -ne 0 ] || return
	record detached &
	exec cat >/dev/null
}

# start_launcher SCRIPT: in a session of its own. The script goes in the environment:
# in the arguments of the setsid that waits, a "pkill -f" for any of its words would find one.
start_launcher() {
	export DSH_SCRIPT="unset DSH_SCRIPT; $launcher$1"
	# shellcheck disable=SC2016 # It is a script for that shell.
	set -- /bin/sh -c 'eval "$DSH_SCRIPT"' "$job"
	# shellcheck disable=SC2016,SC2086 # $setsid may have flags.
	case $setsid in
	*/perl) exec "$setsid" -MPOSIX -e 'setsid; exec @ARGV' -- "$@" ;;
	*) exec $setsid "$@" ;;
	esac
}

# read_remarks CODE: sets $status. $? does not tell "exit 143" from SIGTERM, but
# whoever waits for the command remarks on a signal.
read_remarks() {
	while read -r remark; do
		case $status:$remark in
		unclaimed:refused*) status=$remark && (set -C && true >claim) ;;
		unclaimed:started) status="exit $1" ;;
		exit*) status="signal $(($1 % 128)) $(kill -l $(($1 % 128)))" ;;
		esac
	done
}

# run SCRIPT: in the foreground, because sh makes a background command ignore SIGINT for good.
run() {
	status=unclaimed
	# shellcheck disable=SC2094 # Open from the start, because the command may remove our folder.
	{
		(start_launcher "$1") <&6 5>&1 >&4 3>&- 4>&- 6<&- 7<&-
		# Inside the braces, or dash would drop the subshell's own redirections.
		code=$?
		exec 2>/dev/null
		# Only its waiter may have been killed. Then the launcher sees this file, or we see it start.
		true >status
		read_remarks $code <&7
	} 2>>remarks 7<remarks
	if read -r leader <pid && ! kill -0 "$leader"; then true >freed; fi
	echo "$status" >status
	exec >&- 4>&-
	record "$status"
}

# linger: stands for the command's group while any of it lives, so that its id
# is known to be ours.
linger() {
	exec >/dev/null 3>&- 6<&-
	while [ -e pid ] && kill -0 "-$group"; do sleep 1; done
}

# feed JOB: the input of a job that has no channel, from the files that the client leaves.
feed() {
	index=0
	until [ -e "$1/status" ] || [ -e "$1/void" ] || [ ! -d "${1%/*}" ]; do
		if [ -e "$1/in.$index" ]; then
			# An empty one is the end.
			[ -s "$1/in.$index" ] && cat -- "$1/in.$index" || return
			rm -f -- "$1/in.$index"
			index=$((index + 1)) started=yes
		else
			[ -z "$started" ] || [ -d "$1" ] || return
			[ ! -d "$1" ] || started=yes
			sleep 0.02
		fi
	done
}

# conclude: the last records and the trailer's answer, in as few writes as that allows.
conclude() {
	exec >&3
	for stream in out err; do
		read -r total <"$stream-total" && section_later "$total" ''
	done
	if read -r group <pid && kill -0 "-$group"; then
		# In the background, because sshd counts the channel until we exit.
		# The TERM that ends the spooling may come late.
		trap '' TERM
		linger &
		echo "$! $0" >>owner
		section_later lingering ''
	fi
	section_later drained ''
	# The request says whether the next line is ours, and not the command's input.
	if [ -e trailer-follows ] && IFS= read -r trailer <&6; then eval "$trailer"; fi
	section end
}

# supervise JOB: takes its request from the next line of input, and exits.
supervise() {
	job=$1
	# Handlers, unlike ignored signals, are not inherited by the command.
	trap : HUP PIPE TERM
	exec 3>&2 6<&0 </dev/null 2>/dev/null
	# A job that was cancelled or given up has its folder already.
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	if ! { [ -O "${job%/*}" ] && mkdir -- "$job" && cd -- "$job"; }; then
		record unclaimed
		exit 1
	fi
	{ run "await_request $$ $0" | pump err | relay err >&3; } 4>&1 | pump out | relay out
	true >drained
	conclude
	# If no request came, nobody will release the folder. A claim stays, and keeps it.
	[ -e owner ] || { rm -f out* err* remarks status drained && rmdir -- "$job"; }
	exit
}
