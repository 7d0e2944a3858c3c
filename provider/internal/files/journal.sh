# shellcheck shell=sh
# The record of a save, by which the next connection learns how it ended. Its
# lines are the save's id and our pid, its status, and the file's new version.
# Keeping it takes only builtins.

# shellcheck disable=SC2154 # $info comes from look.sh.

# begin_save RECORD ID: we write and then look for the veto, and recall_save does
# the reverse, so one of us sees the other.
begin_save() {
	if privately open_record "$@"; then
		[ -e "$1.veto" ] || return 0
		echo 1 >>"$1"
	fi
	section unrecorded
	return 1
} 2>/dev/null

open_record() {
	echo "$2 $$" >"$1"
}

# note_status RECORD: passes the last command's status on.
note_status() {
	set -- "$1" $?
	echo "$2" >>"$1"
	return "$2"
} 2>/dev/null

note_version() {
	echo "$info" >>"$1"
} 2>/dev/null

# recall_save RECORD ID STAGE: afterwards the save has begun, or never will, even
# if it is still on its way on the old link.
recall_save() {
	saver='' status='' saved_as=''
	if ! true >"$1.veto"; then
		section forgotten
	elif { read -r id saver <"$1" && [ "$id" = "$2" ]; }; then
		# Look at the shell first: what it wrote before it ended is then in the record.
		is_pid "$saver" && kill -0 "$saver" || saver=
		{ read -r id && read -r status && read -r saved_as; } <"$1"
		if [ -n "$saver" ] && [ -z "$saved_as" ] && [ "${status:-0}" = 0 ]; then
			section "running $status"
			return
		fi
		section "ended $status"
		echo "$saved_as"
	else
		section "ended 1"
	fi
	discard "$3"
	[ ! -e "$3.kept" ] || section kept
} 2>/dev/null
