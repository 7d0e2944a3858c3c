# shellcheck shell=sh
# The supervisor of one job. It runs unconfined, in the channel's own shell, and
# outlives the link. In the job's folder it keeps:
#
#   owner           its pid and its tag, by which that pid is verified; then its successor's
#   pid             the command's pid, which is also its session and its group
#   claim           made once, by whoever comes first. It has text if the command started
#   out.N, err.N    the output from byte N on, until the client has it
#   whole           present while those hold every byte
#   status          how the command ended
#   freed           present once its pid may be given to another process
#   drained         present once all its output is in the folder
#
# The folder holds only plain files and none is ever run: a pipe there would be a
# way out of a read-only sandbox.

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

# pump STREAM: copies input to output and to the spool, and waits while that is
# full. dd passes on each read at once, and stops now and then to let us count.
# The record tells the client how many bytes to expect, or -1 if we cannot count.
pump() {
	stream=$1 offset=0 size=0
	set -- 0
	while :; do
		if ! dd bs=32768 count=256 2>"$stream-reads" | tee -a "$stream.$offset" || ! count_reads <"$stream-reads"; then
			# With no room for a spool the job still runs; it only cannot be resumed.
			rm -f whole
			record "$stream -1"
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
	record "$stream $((offset + size))"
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

# refuse WHAT CODE: the command did not start.
refuse() {
	echo "refused $1 $2" >"$job/refusal"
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

# What runs first in the command's own session. $0 is the job's folder.
# shellcheck disable=SC2016 # It is a script for that shell.
in_session='true >"$0/signal"
DSH_NAMES= DSH_QUOTED=
while [ $DSH_WORDS -gt 0 ]; do
	DSH_NAMES="DSH_WORD$DSH_WORDS $DSH_NAMES" DSH_QUOTED="\"\$DSH_WORD$DSH_WORDS\" $DSH_QUOTED"
	DSH_WORDS=$((DSH_WORDS - 1))
done
eval "set -- $DSH_QUOTED"
unset DSH_WORDS $DSH_NAMES
echo $$ >"$0/pid" && set -C && echo started >"$0/claim" && exec 2>&5 5>&- && exec "$@"'

# launch FOLDER PROGRAM SEARCH_PATH ENVIRONMENT ARGV...
launch() {
	if ! cd -P -- "$1"; then
		case $(find "$1/." -prune 2>&1) in
		*': Not a directory') refuse folder ENOTDIR ;;
		*': No such file or directory') refuse folder ENOENT ;;
		*' links' | *' loop') refuse folder ELOOP ;;
		*) refuse folder EACCES ;;
		esac
	fi
	find_program "$2" "$3"
	environment=$4
	shift 4
	# The words go in the environment. In the arguments of the setsid that waits, a
	# "pgrep -f" or "pkill -f" for any of them would always find one.
	export DSH_WORDS=0
	for word; do
		DSH_WORDS=$((DSH_WORDS + 1))
		export "DSH_WORD$DSH_WORDS=$word"
	done
	set -- /bin/sh -c "$in_session" "$job"
	# shellcheck disable=SC2016,SC2086,SC2154 # $setsid comes with the request, and may have flags.
	case $setsid in
	*/perl) set -- "$setsid" -MPOSIX -e 'setsid; exec @ARGV' -- "$@" ;;
	*) set -- $setsid "$@" ;;
	esac
	eval "$environment"
	exec "$@"
}

# run: in the foreground, because sh makes a background command ignore SIGINT for
# good. $? does not tell "exit 143" from SIGTERM, but whoever waits for the
# command remarks on a signal.
run() {
	{
		(launch "$@") <&6 5>&1 >&4 3>&- 4>&- 6<&-
		# Inside the braces, or dash would drop the subshell's own redirections.
		code=$?
	} 2>>signal
	if [ ! -s claim ]; then
		read -r status <refusal || status='refused program EAGAIN'
		(set -C && true >claim) || status=unclaimed
	elif [ -s signal ]; then
		status="signal $((code % 128)) $(kill -l $((code % 128)))"
	else
		status="exit $code"
	fi
	# Only its waiter may have been killed.
	if read -r leader <pid && ! kill -0 "$leader"; then true >freed; fi
	echo "$status" >status
	exec >&- 4>&-
	record "$status"
}

# linger: stands for the command's group while any of it lives, so that its id
# is known to be ours.
linger() {
	exec >/dev/null 3>&- 6<&-
	while [ -e "$job/pid" ] && kill -0 "-$group"; do sleep 1; done
}

# feed JOB: the input of a job that has no channel, from the files that the client leaves.
feed() {
	index=0
	until [ -e "$1/status" ] || [ ! -d "${1%/*}" ]; do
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

# supervise JOB LAUNCH_ARGUMENT...
supervise() {
	job=$1
	shift
	# Handlers, unlike ignored signals, are not inherited by the command.
	trap : HUP PIPE TERM
	exec 3>&2 6<&0 </dev/null
	# mkdir is the claim: a job that was cancelled or given up is taken already.
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	if ! { [ -O "${job%/*}" ] && mkdir -- "$job" && cd -- "$job" && echo "$$ $0" >owner && true >whole; } 2>/dev/null; then
		record unclaimed
		exit 1
	fi
	exec 2>/dev/null
	{ run "$@" | pump err | relay err >&3; } 4>&1 | pump out | relay out
	true >drained
	if read -r group <pid && kill -0 "-$group"; then
		# In the background, because sshd counts the channel until we exit.
		# The TERM that ends the spooling may come late.
		trap '' TERM
		linger &
		echo "$! $0" >>owner
		record lingering
	fi
	record drained
}
