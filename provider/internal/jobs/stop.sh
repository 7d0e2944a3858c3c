# shellcheck shell=sh
# Finding and ending a job's processes. It adds to the job's folder:
#
#   warned    present once TERM has been sent, since a second one may cut a cleanup short
#   group.N   a process group of the job that may not be found from its pid

# processes prints pid, state, parent, group and, where it is known, session. A
# small Linux may have no ps, and other systems have no /proc.
if [ "$(uname)" = Linux ]; then
	on_linux() { true; }
	in_use() { [ -d "/proc/$1" ]; }
	arguments_of() { tr '\0' ' ' <"/proc/$1/cmdline"; } 2>/dev/null
	processes() {
		cat /proc/[0-9]*/stat 2>/dev/null | awk '{ pid = $1; sub(/.*\) /, "") } NF > 30 { print pid, $1, $2, $3, $4 }'
	}
else
	on_linux() { false; }
	in_use() { ps -p "$1" >/dev/null; }
	arguments_of() { ps -ww -o args= -p "$1"; }
	processes() { ps -A -o pid= -o stat= -o ppid= -o pgid=; }
fi

is_pid() {
	case $1 in
	'' | 0* | 1 | *[!0-9]*) return 1 ;;
	esac
}

# owned JOB: its supervisor lives, so the pids in its folder are still its own.
# One that hands over adds its successor's line before it exits. No owner may
# exec, because a process shows no arguments while it does.
owned() {
	{
		while read -r owner tag; do
			is_pid "$owner" && [ "${tag#dshremote-??????????}" != "$tag" ] && arguments_of "$owner" | grep -qF -- "$tag" && return
		done <"$1/owner"
	} 2>/dev/null
	return 1
}

# job_pid JOB: sets $pid. The supervisor may outlive the command, whose pid is then free for a stranger.
job_pid() {
	read -r pid <"$1/pid" && is_pid "$pid" && ! { [ -e "$1/freed" ] && in_use "$pid"; }
} 2>/dev/null

# groups_under ID...: the live process groups with those ids or in sessions with
# them, and those of all their descendants, also such as have left with setsid.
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

# find_groups JOB GROUPS: sets $groups to what lives under $roots: $pid, GROUPS and the
# noted ones. It fails if nothing does, but looks twice for that: a look takes
# time, and misses a child whose parent forks it and ends meanwhile.
find_groups() {
	for _ in 1 2; do
		roots="$pid $2"
		for note in "$1"/group.*; do
			if is_pid "${note##*.}"; then roots="$roots ${note##*.}"; fi
		done
		groups=$(groups_under "$roots")
		[ -z "$groups" ] || return 0
	done
	return 1
}

# job_groups JOB: sets $pid and $groups, and fails if there are none.
job_groups() {
	job_pid "$1" && owned "$1" && find_groups "$1" ''
}

# note_groups JOB GROUPS: a note goes only once its group has, so a late list undoes no newer one.
note_groups() {
	for group in $2; do true >"$1/group.$group"; done
	for note in "$1"/group.*; do
		case " $2 " in
		*" ${note##*.} "*) ;;
		*) ! is_pid "${note##*.}" || kill -0 "-${note##*.}" || rm -f -- "$note" ;;
		esac
	done
} 2>/dev/null

# signal_groups SIGNAL GROUPS: the group of $pid comes first, so that a terminal always ends by a hang-up.
signal_groups() {
	kill "-$1" "-$pid"
	for group in $2; do
		if is_pid "$group" && [ "$group" != "$pid" ]; then kill "-$1" "-$group"; fi
	done
} 2>/dev/null

# term_tree JOB: begins to end what lives under $pid. The groups are noted first,
# since the signal takes away the parents by which they were found.
term_tree() {
	find_groups "$1" '' && note_groups "$1" "$groups"
	[ ! -e "$1/warned" ] || return 0
	true >"$1/warned"
	# A stopped process would not get to handle it without CONT.
	for signal in TERM CONT; do signal_groups $signal "$groups"; done
} 2>/dev/null

# kill_tree JOB GRACE: after term_tree, KILL for what is left after GRACE seconds.
kill_tree() {
	# Counting our pauses would not do: among many processes, a look takes long.
	sleep "$2" &
	timer=$! tries=40
	while [ -n "$groups" ] && find_groups "$1" "$groups"; do
		note_groups "$1" "$groups"
		if [ -z "$timer" ] || ! kill -0 "$timer"; then
			timer=
			signal_groups KILL "$groups"
			[ $((tries -= 1)) -gt 0 ] || return
		fi
		sleep 0.05
	done
	# Unlike a look, a signal to a group misses no process, however fast they fork.
	signal_groups KILL "$roots"
	[ -z "$timer" ] || kill -KILL "$timer"
	rm -f -- "$1"/group.*
} 2>/dev/null
