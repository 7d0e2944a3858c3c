# shellcheck shell=sh
# Keeping hold of a terminal's processes; see terminal.sh.

# note_session JOB: only Linux tells a process's session. Elsewhere its terminal
# stands for that, for as long as the leader lives.
note_session() {
	on_linux || { read -r device <"$1/device" && note_groups "$1" "$(ps -o pgid= -t "${device#/dev/}" | tr '\n' ' ')"; }
} 2>/dev/null

# keep_terminal LEADER GRACE: runs in the job's folder, but does its work even if that
# is removed. Descriptor 6 is the terminal, and stops being one when it is hung up.
keep_terminal() {
	pid=$1
	echo "$$ $0" >owner && echo keeping || return
	exec >/dev/null
	while [ -t 6 ] && kill -0 "$pid"; do
		note_session .
		sleep 1
	done
	term_tree .
	kill_tree . "$2"
	# The lease waits for every job that has one.
	rm -f owner
}
