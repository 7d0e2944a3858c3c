# shellcheck shell=sh
# Steering jobs from the resident shell. See supervisor.sh for a job's folder.

# owned JOB: its supervisor lives, so the pids in its folder are still its own.
# One that hands over adds its successor's line before it exits.
owned() {
	{
		while read -r owner tag; do
			is_pid "$owner" && [ "${tag#dshremote-??????????}" != "$tag" ] && arguments_of "$owner" | grep -qF -- "$tag" && return
		done <"$1/owner"
	} 2>/dev/null
	return 1
}

# processes prints pid, state, parent, group and, where it is known, session. A
# small Linux may have no ps, and other systems have no /proc.
if [ "$(uname)" = Linux ]; then
	arguments_of() { tr '\0' ' ' <"/proc/$1/cmdline"; } 2>/dev/null
	processes() {
		cat /proc/[0-9]*/stat 2>/dev/null | awk '{ pid = $1; sub(/.*\) /, "") } NF > 30 { print pid, $1, $2, $3, $4 }'
	}
else
	arguments_of() { ps -ww -o args= -p "$1"; }
	processes() { ps -A -o pid= -o stat= -o ppid= -o pgid=; }
fi

is_pid() {
	case $1 in
	'' | 0* | 1 | *[!0-9]*) return 1 ;;
	esac
}

# groups_under PID GROUP...: the live process groups in PID's session, of those
# given, and of all their descendants, also such as have left with setsid.
groups_under() {
	processes | awk -v roots=" $* " '
		$2 ~ /^Z/ { next }
		{ parent[$1] = $3; group[$1] = $4 }
		index(roots, " " $4 " ") || $5 != "" && index(roots, " " $5 " ") { ours[$1] = 1 }
		END {
			do {
				grown = 0
				for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) grown = ours[pid] = 1
			} while (grown)
			for (pid in ours) if (!seen[group[pid]]++) printf "%s ", group[pid]
		}'
}

# job_groups JOB: sets $groups, and fails if there are none.
job_groups() {
	{ read -r pid <"$1/pid"; } 2>/dev/null && is_pid "$pid" && owned "$1" || return
	# The supervisor may outlive the command, whose pid is then free for a stranger.
	[ ! -e "$1/freed" ] || [ -z "$(arguments_of "$pid")" ] || return
	{ read -r groups <"$1/groups"; } 2>/dev/null || groups=
	# shellcheck disable=SC2086 # A list of numbers.
	groups=$(groups_under "$pid" $groups)
	[ -n "$groups" ]
}

signal_groups() {
	for group in $groups; do kill "-$1" "-$group"; done
}

# end_tree JOB TICKS: TERM, and KILL for what is left after TICKS of 50 ms.
end_tree() {
	# The command may be about to start.
	ticks=100
	while [ -d "$1" ] && [ ! -s "$1/pid" ] && [ ! -s "$1/status" ] && [ $((ticks -= 1)) -gt 0 ]; do
		[ $ticks -gt 90 ] || owned "$1" || break
		sleep 0.05
	done
	job_groups "$1" || return 0
	signal_groups TERM
	# A stopped process would not get to handle it.
	signal_groups CONT
	ticks=$2
	# shellcheck disable=SC2086 # A list of numbers.
	while groups=$(groups_under "$pid" $groups) && [ -n "$groups" ] && [ "$ticks" -gt -40 ]; do
		[ $((ticks -= 1)) -ge 0 ] || signal_groups KILL
		sleep 0.05
	done
} 2>/dev/null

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
	until [ -e "$1/drained" ] || [ $((ticks += 1)) -gt 600 ]; do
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

# void JOB: succeeds if the job has not started. Taking its claim stops one that is still on its way.
void() {
	[ -e "$1/void" ] || { [ ! -d "$1" ] && mkdir -- "$1" && true >"$1/void"; }
} 2>/dev/null

# stop_job JOB TICKS: returns at once.
stop_job() {
	void "$1" && return
	true >"$1/stopping"
	(
		{
			end_tree "$1" "$2"
			rm -f -- "$1/stopping"
		} >/dev/null 2>&1 &
	)
}

job_alive() {
	if [ -e "$1/stopping" ] || job_groups "$1"; then section alive; fi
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
	if void "$1"; then
		section unclaimed
		return 1
	fi
	[ -d "$1" ] || section gone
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
	[ ! -e "$1/void" ] || return 0
	stop_spooling "$1"
	rm -rf -- "$1"
}
