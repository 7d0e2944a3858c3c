# shellcheck shell=sh
# Saving a file: stage it in a private folder beside the target, check that the
# target is what the caller expects, then publish it.
#
# Each function takes PATH REAL EXPECTED STAGE. EXPECTED is a version, "absent",
# or "file" for any regular file. Each step opens a section, so that the last one
# names the step that failed and holds its complaint.

# shellcheck disable=SC2154 # $real, $info and the stat options come from look.sh.

# The stages of uploads under way, as quoted words.
uploads=

# Not every dd can sync. One that cannot complains about the conversion.
case $(dd conv=fsync </dev/null 2>&1 >/dev/null) in
*conv*) fsync= ;;
*) fsync=,fsync ;;
esac

# describe_staged: sets $staged to the size, permissions, owner and group of $new.
describe_staged() {
	staged=$(stat "$stat_flag" "$stat_format" -- "$new") || return
	# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
	set -- $staged
	staged="$6 $2 $3 $4"
}

# in_position: PATH still leads to REAL, and something of the expected kind is there.
in_position() {
	section check
	resolve "$1"
	[ "$real" = "$2" ] || return
	if [ "$3" = absent ]; then [ ! -e "$2" ] && [ ! -L "$2" ]; else [ -f "$2" ]; fi
}

unchanged() {
	in_position "$@" || return
	[ "$3" = absent ] || { version "$2" && { [ "$3" = file ] || [ "$3" = "$info" ]; }; }
}

stage() {
	section parents
	[ -d "${2%/*}/" ] || mkdir -p -- "${2%/*}" || return
	section stage
	mkdir -m 700 -- "$4"
}

# discard STAGE...
discard() {
	for staged; do
		rm -f -- "$staged/new"
		rmdir -- "$staged"
	done 2>/dev/null
}

# forget_upload WORD
forget_upload() {
	case $uploads in *"$1"*) uploads=${uploads%%"$1"*}${uploads#*"$1"} ;; esac
}

discard_uploads() {
	eval "discard $uploads"
	for copy in $copies; do eval "discard_copy \"\$copy_$copy\""; done
}

# The stages of cp come and go in any order, so each has a variable, named by its random suffix.
copies=' '

stage_copy() {
	eval "copy_${1##*-}=\$1"
	copies="$copies${1##*-} "
	mkdir -m 700 -- "$1" && section staged
}

discard_copy() {
	rm -rf -- "$1"
	unset "copy_${1##*-}"
	case $copies in *" ${1##*-} "*) copies="${copies%%" ${1##*-} "*} ${copies#*" ${1##*-} "}" ;; esac
}

# put_whole STAGE: writes and syncs its input, never through a link that was
# planted there. dd, unlike the builtins, names the cause of a failed write.
put_whole() (
	set -C
	exec dd bs=65536 ${fsync:+conv=fsync} >"$1/new"
)

sync_upload() {
	section write
	dd if=/dev/null of="$1/new" conv="notrunc$fsync"
}

# commit PATH REAL EXPECTED STAGE SIZE
commit() {
	new=$4/new
	section write
	if [ "$3" != absent ]; then
		# Where cp can do this, it also brings ACLs, labels and extended attributes.
		cp --attributes-only --preserve=mode,ownership,xattr -- "$2" "$new" 2>/dev/null
	fi
	if ! describe_staged || [ "${staged%% *}" != "$5" ]; then
		echo 'the staged copy is incomplete'
		return 1
	fi
	unchanged "$@" || return
	if [ "$3" = absent ]; then create "$2"; else replace "$2" "$5"; fi
}

# create REAL: unlike mv, ln refuses a file that has appeared since the check.
create() {
	section create
	if ln -- "$new" "$1"; then
		rm -f -- "$new"
	else
		# Some file systems have no hard links.
		[ ! -e "$1" ] && [ ! -L "$1" ] && mv -- "$new" "$1"
	fi
}

# replace REAL SIZE: by rename, unless that would lose a link or the owner.
replace() {
	checked=$info
	# shellcheck disable=SC2086 # The fields hold no blank or wildcard of their own.
	set -- "$1" "$2" $info
	permissions=$4 owner=$5 group=$6 links=$7 old_size=$8
	kept="$2 $permissions $owner $group"
	if [ "$links" = 1 ] && [ "$staged" != "$kept" ]; then
		{ chown "$owner:$group" "$new" && chmod "$permissions" "$new"; } 2>/dev/null
		describe_staged
		version "$1" && [ "$info" = "$checked" ] || return
	fi
	section rename
	# A file that is itself a mount point refuses the rename.
	[ "$links" = 1 ] && [ "$staged" = "$kept" ] && mv -f -- "$new" "$1" && return
	# The owner may replace a read-only file, as a rename would. Writing clears the set-id bits.
	[ -w "$1" ] || chmod u+w "$1" 2>/dev/null
	# It must not speak to the link: dd fails if that is cut, and waits if it is silent.
	report=$(overwrite "$1" "$2" 2>&1)
	overwritten=$?
	chmod "$permissions" "$1" 2>/dev/null
	printf '%s\n' "$report"
	return $overwritten
}

# overwrite REAL SIZE: never truncates first. The growth goes first, so that a
# full disk stops us while the old content is whole.
overwrite() {
	section open
	# The new name hides the staged copy from discard until the file is verified.
	copy=${new%/*}/content
	dd if=/dev/null of="$1" conv=notrunc && chmod u+r "$new" && mv -- "$new" "$copy" || return
	section write
	if [ "$2" -gt "$old_size" ] && ! tail -c +$((old_size + 1)) -- "$copy" >>"$1"; then
		trim "$1" "$old_size" && rm -f -- "$copy"
		return 1
	fi
	section overwrite
	dd if="$copy" of="$1" bs=65536 conv=notrunc && trim "$1" "$2" || return
	[ ! -r "$1" ] || cmp -- "$copy" "$1" || return
	rm -f -- "$copy"
}

# trim REAL SIZE
trim() {
	dd if=/dev/null of="$1" bs=1 seek="$2" ${fsync:+conv=fsync}
}

# put_piece STAGE INDEX SIZE: writes its input as that piece of an upload.
put_piece() {
	dd of="$1/new" bs="$3" seek="$2" conv=notrunc || section failed
}

# conclude STATUS PATH STAGE LIMIT: says how it went and what is there now.
conclude() {
	if [ "$1" -eq 0 ]; then
		section saved
		[ ! -d "$3" ] || rmdir -- "$3"
		look "$2" 0
	else
		section refused
		[ ! -d "$3" ] || discard "$3"
		look "$2" "$4"
	fi
}
