# shellcheck shell=sh
# The end of a save that must keep the target's inode: copying the staged file into it.

# shellcheck disable=SC2154,SC2034 # The files of this folder share their variables.

overwrite() {
	hold_target && version "$held" && [ "$info" = "$expected" ] || return
	old=$held
	# The owner may replace a read-only file, as a rename would. Writing clears the set-id bits.
	[ -w "$old" ] || chmod u+w "$old" 2>/dev/null
	attempt_step open silently dd if=/dev/null of="$old" conv=notrunc && copy_in
	set -- $?
	chmod "$permissions" "$old" 2>/dev/null
	return "$1"
}

# hold_target: what we may not read cannot be held, and its name will do only where no fence applies.
hold_target() {
	if [ -r "$target" ] || [ ! -f "$target" ]; then
		hold 9 "$target"
	else
		held=$target
		attempt_step hold [ "$unfenced" = true ]
	fi
}

# copy_in: never truncates first. The growth goes first, so that a full disk stops us while
# the old content is whole. Its other name hides the stage from discard until the file is verified.
copy_in() {
	attempt_step open silently rename "$stage" "$stage.kept" || return
	if hold 8 "$stage.kept${new#"$stage"}" && attempt_step write silently grow; then
		attempt_step overwrite silently copy_over || return
	elif [ "$step" = write ] && ! trim "$old_size" >/dev/null 2>&1; then
		step=overwrite
		return 1
	else
		stage=$stage.kept
		return 1
	fi
	exec 8<&-
	discard "$stage.kept"
	return 0
}

grow() {
	[ "$size" -le "$old_size" ] || tail -c +$((old_size + 1)) "$held" >>"$old"
}

copy_over() {
	dd if="$held" of="$old" bs=65536 conv=notrunc && trim "$size" && { [ ! -r "$old" ] || cmp "$held" "$old"; }
}

# trim SIZE
trim() {
	dd if=/dev/null of="$old" bs=1 seek="$1" ${fsync:+conv=fsync}
}

# silently COMMAND...: it must not speak to the link: dd fails if that is cut, and waits if it is silent.
silently() {
	complaint=$("$@" 2>&1) && complaint=
}
