# shellcheck shell=sh
# The stage of a save is the staged file itself or, if its content is private, a private
# folder that holds it under the same name. That name is random, so no link can lead
# to another file of that name.

# shellcheck disable=SC2154,SC2034 # The files of this folder share their variables.

# We must be able to write what we stage, even if the umask lets nobody write a new file.
account_umask=$(umask)
case $account_umask in
*[2367]??) mode_of_new='=rw' ;;
*) mode_of_new= ;;
esac

# privately COMMAND...: only we can use what it makes.
privately() {
	umask 077
	"$@"
	set -- $?
	umask "$account_umask"
	return "$1"
}

# in_stage COMMAND...: runs it in the stage's folder.
in_stage() {
	pin "$target_dir${stage#.}" && "$@"
	set -- $?
	pin "$target_dir" && return "$1"
}

# make_stage_folder: a default ACL overrides the umask, and a chmod may then cost the folder's
# group. mkdir -m spares it, but only GNU's is known not to set the mode by name.
make_stage_folder() {
	set -- "$stage"
	[ ! -g . ] || case $(mkdir --version 2>&1) in *GNU*) set -- -m 700 "$stage" ;; esac
	attempt_step stage privately mkdir "$@" && in_stage make_private
}

# make_private: a needless chmod could clear the set-group-id bit. Some file systems have no modes.
make_private() {
	version . || return
	[ $((0x${info%% *} & 077)) -eq 0 ] || chmod go-rwx . 2>/dev/null || :
}

# create_staged: holds the new, empty file as $staged.
create_staged() {
	if [ "$new" = "$stage" ]; then
		attempt_step stage hold_new 8 "$stage"
	else
		in_stage attempt_step stage hold_new 8 "$stage"
	fi && held_as 8 "$new" && take_as_staged
}

# hold_staged: the same for one that exists.
hold_staged() {
	hold 8 "$new" && take_as_staged
}

take_as_staged() {
	staged=$held
	[ -w "$staged" ] || attempt_step write chmod u+w "$staged"
}

# discard STAGE: never recursive, since not every rm is safe from a link that appears meanwhile.
discard() {
	if [ -d "$1" ] && [ ! -L "$1" ]; then
		inner=${1%.kept}
		inner=$1/${inner##*/}
		{ [ ! -e "$inner" ] && [ ! -L "$inner" ]; } || rm -f "$inner"
		rmdir "$1"
	elif [ -e "$1" ] || [ -L "$1" ]; then
		rm -f "$1"
	fi
} 2>/dev/null
