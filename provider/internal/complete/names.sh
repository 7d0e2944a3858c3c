# shellcheck shell=sh

# names ROOT FOLDER BYTES FIND_WORD...: the paths in FOLDER, which is "" or starts
# with a slash. A folder's path comes twice. No link below ROOT is followed.
names() {
	cd -P -- "$1" 2>/dev/null || { echo 'the folder is gone, or closed to this account' >&2 && return 1; }
	wanted=${PWD%/}$2 bytes=$3
	cd -P -- ".$2" 2>/dev/null && [ "${PWD%/}" = "$wanted" ] || return 0
	shift 3
	# So that find ends when head does.
	trap - PIPE
	find . -mindepth 1 "$@" -type d -print0 -print0 -o -type f -print0 2>/dev/null | head -c "$bytes"
}
