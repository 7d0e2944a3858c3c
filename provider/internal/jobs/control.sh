# shellcheck shell=sh
# shellcheck disable=SC2154 # $owner comes from stop.sh.
# Steering jobs from the resident shell. See supervisor.sh for a job's folder.

# start_job JOB SETSID TAG SCRIPT: for a job that gets no channel of its own. It
# waits a moment, so that a short command still takes one round trip.
start_job() {
	# "&" would make the command ignore SIGINT. A second setsid has to fork, being a leader.
	printf %s "$4" | (
		trap - HUP PIPE XFSZ
		# shellcheck disable=SC2016 # It is a script for that shell.
		case $2 in
		*/perl) exec "$2" -MPOSIX -e 'fork and exit; setsid; exec @ARGV' -- /bin/sh -c 'eval "$(cat)"' "$3" ;;
		*) exec "${2%% *}" "${2%% *}" /bin/sh -c 'eval "$(cat)"' "$3" ;;
		esac
	) >/dev/null 2>&1
	ticks=0
	until [ -e "$1/drained" ] || [ -e "$1/void" ] || [ $((ticks += 1)) -gt 600 ]; do
		[ $ticks -lt 20 ] || [ ! -e "$1/whole" ] || break
		sleep 0.005
	done
}

# give_input JOB INDEX: stores its own input for feed, unless too much is waiting.
give_input() {
	if [ -e "$1/status" ] || [ ! -d "$1" ]; then
		section ended
	elif { read -r given <"$1/given" && [ "$given" -ge "$2" ]; } 2>/dev/null; then
		# Our answer was lost with its link.
		section given
	elif [ -e "$1/in.$(($2 - 8))" ]; then
		section full
	elif cat >"$1/in.new" && mv -- "$1/in.new" "$1/in.$2"; then
		echo "$2" >"$1/given"
		section given
	fi
}

take_claim() (
	set -C && true >"$1/claim"
)

# void JOB: succeeds if the job has not started, and then it never will. A starter
# takes the claim last, so one that has it has written its owner and pid.
void() {
	[ ! -e "$1/void" ] || return 0
	[ ! -e "$1/claim" ] && { take_claim "$1" || { mkdir -- "$1"; take_claim "$1"; }; } && true >"$1/void"
} 2>/dev/null

# end_job JOB GRACE: for one that has started. It returns once TERM has been sent.
end_job() {
	job_pid "$1" && owned "$1" || return 0
	term_tree "$1"
	# With exec, because a shell keeps a copy of what it merely redirects, and sshd waits for that.
	(exec >/dev/null 2>&1 && kill_tree "$1" "$2" &)
}

# stop_job JOB GRACE: for one that may still be on its way.
stop_job() {
	void "$1" || end_job "$@"
}

# job_alive JOB: what a stop has noted may outlive the supervisor.
job_alive() {
	if job_pid "$1" && { owned "$1" || any_exists "$1"/group.*; } && find_groups "$1" ''; then section alive; fi
}

# segment_at JOB STREAM OFFSET: sets $start to the segment that holds OFFSET.
segment_at() {
	start=-1 later=
	for segment in "$1/$2".[0-9]*; do
		[ -e "$segment" ] || continue
		if [ "${segment##*.}" -gt "$3" ]; then
			later=yes
		elif [ "${segment##*.}" -gt "$start" ]; then
			start=${segment##*.}
		fi
	done
}

# acknowledge JOB STREAM OFFSET: frees the segments that the client has whole.
acknowledge() {
	segment_at "$@"
	for segment in "$1/$2".[0-9]*; do
		if [ -e "$segment" ] && [ "${segment##*.}" -lt "$start" ]; then rm -f -- "$segment"; fi
	done
}

# collect_stream JOB STREAM OFFSET LIMIT
collect_stream() {
	acknowledge "$@"
	[ -z "$later" ] || section more
	section "$2"
	[ "$start" -lt 0 ] || tail -c +$(($3 - start + 1)) -- "$1/$2.$start" | head -c "$4"
} 2>/dev/null

# collect JOB OUT_OFFSET ERR_OFFSET LIMIT: attaches by offset, in place of the
# job's own channel. The state is read before the output that it vouches for.
# It succeeds if the job has ended.
collect() {
	# A supervisor that has its request may just be slow to start it.
	if { [ -e "$1/claim" ] || ! owned "$1"; } && void "$1"; then
		section unclaimed
		return 1
	fi
	[ -d "$1" ] || section gone
	[ ! -s "$1/claim" ] || section started
	if owned "$1"; then
		section supervised
		for relay in "$1/out-relay" "$1/err-relay"; do
			{ read -r pid <"$relay" && is_pid "$pid" && kill -KILL "$pid"; } 2>/dev/null
		done
	fi
	drained=false
	if [ -e "$1/drained" ]; then drained=true && section drained; fi
	if { read -r status <"$1/status"; } 2>/dev/null; then
		section status
		echo "$status"
	fi
	collect_stream "$1" out "$2" "$4"
	collect_stream "$1" err "$3" "$4"
	[ ! -e "$1/whole" ] || section whole
	$drained
}

# stop_spooling JOB: what still writes then gets SIGPIPE, as it would locally.
stop_spooling() {
	[ -e "$1/drained" ] || { owned "$1" && kill -TERM "-$owner"; } 2>/dev/null
}

# release_output JOB: the client has all that it wants, but processes may be left.
release_output() {
	stop_spooling "$1"
	rm -f -- "$1"/out.* "$1"/err.*
}

# release_job JOB: a void one stays, because its claim is what keeps it from starting late.
release_job() {
	if [ -e "$1/void" ]; then
		rm -f -- "$1/owner"
	else
		stop_spooling "$1"
		rm -rf -- "$1"
	fi
}
