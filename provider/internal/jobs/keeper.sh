# shellcheck shell=sh
# Keeping hold of a terminal's processes; see terminal.sh.

# note_groups JOB: only Linux tells a process's session. Elsewhere its terminal
# stands for that, for as long as the leader lives.
if [ "$(uname)" = Linux ]; then
	note_groups() { :; }
else
	note_groups() {
		read -r device <"$1/device" && noted=$(ps -o pgid= -t "${device#/dev/}" | tr '\n' ' ') &&
			[ -n "$noted" ] && echo "$noted" >"$1/groups.$$" && mv -- "$1/groups.$$" "$1/groups"
	} 2>/dev/null
fi

# keep_terminal JOB TICKS: descriptor 6 is the terminal, and stops being one when it is hung up.
keep_terminal() {
	cd / || return
	while [ -t 6 ] && [ -d "$1" ]; do
		note_groups "$1"
		sleep 1
	done
	end_tree "$1" "$2"
	rm -rf -- "$1"
}
