# shellcheck shell=sh
# Steering a terminal from the resident shell; see terminal.sh. Each call runs in
# a subshell, since a session's leader might gain a terminal that it opens.

if on_linux; then
	foreground_of() {
		stat=$(cat "/proc/$1/stat")
		# shellcheck disable=SC2086 # The fields after the name.
		set -- ${stat##*) }
		group=$6
	}
else
	foreground_of() { group=$(ps -o tpgid= -p "$1" | tr -d ' '); }
fi

# find_terminal JOB: sets $leader, $device and the foreground $group, if it is still open.
find_terminal() {
	owned "$1" && read -r leader <"$1/pid" && read -r device <"$1/device" &&
		is_pid "$leader" && foreground_of "$leader" && is_pid "$group"
} 2>/dev/null

# has_reader: a read of no bytes fails with EAGAIN while another read is under way.
has_reader() {
	# shellcheck disable=SC2016 # It is a script for perl.
	perl -MFcntl -e 'sysopen(T, shift, O_RDONLY | O_NONBLOCK | O_NOCTTY) or exit 1; exit !(!defined sysread(T, $_, 0) && $! == 11)' "$device"
}

# reads_terminal PID: one of its threads waits for the terminal's input. Only Linux
# tells. Many let only a process's ancestors see its system call, so this goes by
# where the thread sleeps.
reads_terminal() {
	# shellcheck disable=SC3013 # Every sh that we meet has -ef.
	[ "/proc/$1/fd/0" -ef "$device" ] || return
	for thread in "/proc/$1"/task/*; do
		sleeps_in=
		read -r sleeps_in <"$thread/wchan"
		case $sleeps_in in
		# Whoever has turned line editing off wants keys.
		*select* | *poll*) stty -a <"$device" | grep -q -e -icanon && return ;;
		wait_woken* | n_tty_read*)
			if read -r _ descriptor _ <"$thread/syscall"; then [ "$descriptor" = 0x0 ]; else has_reader; fi && return
			;;
		esac
	done
	return 1
} 2>/dev/null

members_of() {
	processes | awk -v group="$1" -v leader="$leader" '$4 == group && $1 != leader { print $1 }'
}

# inspect_terminal JOB RECORD: if the foreground waits, RECORD goes behind all that it has printed.
inspect_terminal() (
	find_terminal "$1" || exit
	section group
	echo "$group"
	[ "$group" != "$leader" ] || section leader
	for member in $(members_of "$group"); do
		reads_terminal "$member" || continue
		section waiting
		# In the background, because the output may be held up.
		{ printf '%s\n' "$2" >"$device" & } >/dev/null 2>&1
		exit
	done
)

# signal_terminal JOB SIGNAL
signal_terminal() (
	find_terminal "$1" || exit
	read -r shell <"$1/command/pid"
	section group
	echo "$group"
	if [ "$2" = KILL ] && { [ "$group" = "$leader" ] || [ "$group" = "$shell" ]; }; then
		section shell
	elif [ "$group" = "$leader" ]; then
		section sent
		# shellcheck disable=SC2046 # A list of numbers.
		kill "-$2" $(members_of "$group") || section failed
	else
		section sent
		kill "-$2" "-$group" || section failed
	fi
)

# resize_terminal JOB ROWS COLUMNS
resize_terminal() (
	find_terminal "$1" && stty rows "$2" cols "$3" <"$device" && section resized
)

# note_terminal JOB
note_terminal() (
	owned "$1" && note_session "$1"
)
