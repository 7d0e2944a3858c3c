# shellcheck shell=sh
# The stages of content that is too large to travel inside its commit.

# shellcheck disable=SC2154 # The files of this folder share their variables.

# lend_stage: lets SFTP, which cannot pin a folder, reach this one as /proc/PID/fd/9.
# That process ends once the file has been made, or the stage is gone. Its cwd would
# not do: any process that is given the pid next has one too.
lend_stage() (
	[ -n "$has_proc" ] || return 0
	exec 9<.
	(
		exec >/dev/null 2>&1
		seconds=0
		while sleep 1 && [ ! -e "$stage" ] && [ -d "$PWD" ] && [ $((seconds += 1)) -lt 60 ]; do :; done
	) &
	section lender
	echo $!
)

# put_piece INDEX SIZE: writes its input as that piece of an upload.
put_piece() {
	dd of="$staged" bs="$2" seek="$1" conv=notrunc
}

open_for_piece() {
	pin "$target_dir" && if [ -e "$new" ]; then hold_staged; else create_staged; fi
}

# commit_upload SIZE
commit_upload() {
	take_position && hold_staged && attempt_step write silently dd if=/dev/null of="$staged" conv="notrunc$fsync" && commit "$1"
}

# explain_failure: tries one more write, with a tool that names the cause.
explain_failure() {
	open_for_piece && head -c 65536 /dev/zero | cat >>"$staged"
	let_go
}

# The stages of uploads under way, as quoted words.
uploads=

# forget_upload WORD
forget_upload() {
	case $uploads in *"$1"*) uploads=${uploads%%"$1"*}${uploads#*"$1"} ;; esac
}

discard_uploads() {
	eval "set -- $uploads"
	for upload; do discard "$upload"; done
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
