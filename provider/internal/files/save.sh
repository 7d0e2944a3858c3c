# shellcheck shell=sh
# Saving a file: stage it beside the target, check that the target is what the
# caller expects, then publish it. $step names what is under way. It is "check"
# whenever a failure only means that things are not as expected.

# shellcheck disable=SC2154,SC2034 # The files of this folder share their variables.
# shellcheck disable=SC3013 # Every sh that we meet has -ef.

# Not every dd can sync, or keep quiet. One that cannot complains about the conversion.
case $(dd conv=fsync </dev/null 2>&1 >/dev/null) in
*conv*) fsync= ;;
*) fsync=,fsync ;;
esac
if dd status=none </dev/null >/dev/null 2>&1; then dd_quiet=status=none; else dd_quiet=; fi

# aim PATH REAL EXPECTED STAGE NEW MODE UNFENCED: EXPECTED is a version, "absent", or "file"
# for any regular file. STAGE and NEW, the staged file, are relative to REAL's folder.
aim() {
	named=$1 target_dir=${2%/*} target=./${2##*/} expected=$3 stage=$4 new=$5 wanted_mode=$6 unfenced=$7
	step=check complaint=
}

# attempt_step STEP COMMAND...: $step stays STEP if it fails.
attempt_step() {
	step=$1
	shift
	"$@" && step=check
}

# take_position: pins the target's folder, if PATH still leads there.
take_position() {
	resolve "$named" && [ "$real" = "$target_dir${target#.}" ] || return
	if [ "$expected" = absent ]; then pin_or_make "$target_dir"; else pin "$target_dir"; fi && in_position
}

# pin_or_make REAL: makes what is missing, each folder from within the one above.
pin_or_make() {
	pin "$1" && return
	[ -n "$1" ] && pin_or_make "${1%/*}" || return
	attempt_step parents mkdir -p "./${1##*/}" && pin "$1"
}

# in_position: nothing has moved since, and something of the expected kind is there.
in_position() {
	stand_in . && [ "${PWD%/}" = "$target_dir" ] && [ ! -L "$target" ] || return
	if [ "$expected" = absent ]; then
		[ ! -e "$target" ] && [ "${named%/*}/" -ef . ]
	else
		[ -f "$target" ] && [ "$named" -ef "$target" ]
	fi
}

# unchanged [STATUS]: the target has the expected version.
unchanged() {
	[ "$expected" = absent ] || { version "$target" "$1" && { [ "$expected" = file ] || [ "$expected" = "$info" ]; }; }
}

# put_whole: writes and syncs its input. dd, unlike the builtins, names the cause of a failed write.
put_whole() {
	exec dd bs=65536 ${fsync:+conv=fsync} ${dd_quiet:+"$dd_quiet"} >&8
}

# describe_staged: sets $staged_size, and $staged_as to the permissions, owner and group. The
# same stat checks the target.
describe_staged() {
	if [ "$expected" = absent ]; then set -- "$staged"; else set -- "$staged" "$target"; fi
	statuses=$(stat -L "$stat_flag" "$stat_format" "$@" 2>/dev/null) || return
	# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
	set -- $statuses
	staged_size=$6 staged_as="$2 $3 $4"
	in_position && unchanged "${statuses#*"$newline"}"
}

# commit SIZE
commit() {
	step=check size=$1
	if [ "$expected" = absent ]; then
		wanted_mode=${wanted_mode:-$mode_of_new}
	else
		# Where cp can do this, it also brings ACLs, labels and extended attributes.
		cp -P --attributes-only --preserve=mode,ownership,xattr "$target" "$staged" 2>/dev/null
	fi
	describe_staged || return
	if [ "$staged_size" != "$size" ]; then
		step=write complaint='the staged copy is incomplete'
		return 1
	fi
	if [ "$expected" = absent ]; then create; else replace; fi
}

create() {
	[ -z "$wanted_mode" ] || chmod "$wanted_mode" "$staged" 2>/dev/null
	let_go
	step=create
	# Some file systems have no hard links.
	add_name "$new" "$target" || { [ ! -e "$target" ] && [ ! -L "$target" ] && rename "$new" "$target"; }
}

# replace: by rename, unless that would lose a link or the owner.
replace() {
	# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
	set -- $info
	expected=$info permissions=${wanted_mode:-$2} owner=$3 group=$4 links=$5 old_size=$6
	if [ "$links" = 1 ] && ! looks_the_same; then
		{ [ "${staged_as#* }" = "$owner $group" ] || chown "$owner:$group" "$staged"; } 2>/dev/null &&
			chmod "$permissions" "$staged" 2>/dev/null
		describe_staged || return
	fi
	let_go
	# A file that is itself a mount point refuses the rename.
	[ "$links" = 1 ] && looks_the_same && rename "$new" "$target" 2>/dev/null && return
	overwrite
}

# looks_the_same: permissions may be padded with zeros.
looks_the_same() {
	[ "${staged_as#* }" = "$owner $group" ] && [ $((0${staged_as%% *})) -eq $((0$permissions)) ]
}

remove_target() {
	attempt_step unlink rm -f "$target"
}

# conclude_save STATUS LIMIT: says how it went and what is there now.
conclude_save() {
	let_go
	discard "$stage"
	if [ "$1" -eq 0 ]; then
		section_later saved ''
		look_soon "$named" 0
	else
		printf %s "$complaint"
		section_later refused "$step"
		look_soon "$named" "$2"
	fi
}
