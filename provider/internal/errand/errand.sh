# shellcheck shell=sh

# attempt COMMAND...: its output comes first, then what it said on stderr.
attempt() {
	# A lost link must fail a write, and leave the command to tidy up.
	trap '' HUP PIPE XFSZ
	{ remarks=$("$@" 2>&1 >&3 3>&-); } 3>&1
	status=$?
	section remarks
	printf %s "$remarks"
	[ $status != 0 ] || section succeeded
}
