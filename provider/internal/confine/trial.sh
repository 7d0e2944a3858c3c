# shellcheck shell=sh
# Tries sandboxes, in a subshell of the resident shell.

system=$(uname -sm) account=$(id -u)
# The one system call of Landlock's launcher that differs between architectures.
case ${system#* } in
x86_64) prctl=157 ;;
aarch64 | riscv64 | loongarch64) prctl=167 ;;
ppc*) prctl=171 ;;
arm* | *86 | s390x) prctl=172 ;;
*) prctl=-1 ;; # no call at all, which fails the trial
esac
section kernel
echo "${system%% *}"
section account
echo "$account"
section prctl
echo $prctl

# check_behind WORD...: runs the check behind the runner and those words. Inside, even /tmp
# must refuse a write, and the resident shell's /proc entry must not lead back to the real root.
# shellcheck disable=SC2016 # It is a script for that shell.
check_behind() {
	set -- "$runner" "$@" /bin/sh -c 'probe=/tmp/dshremote-probe.$0; if mkdir "$probe" 2>/dev/null; then rmdir "$probe"
		elif [ ! -e "/proc/$0/root/." ]; then echo confined; fi' $$
	# bubblewrap hangs on a dead NFS mount, and must not take the file tools with it.
	if command -v timeout >/dev/null; then timeout -s KILL 12 "$@"; else "$@"; fi
}

# try_sandbox NAME KERNEL PROGRAM TRIAL QUESTION: exits if it works. The runner is
# found here, because a command's own PATH must have no say in which program runs.
try_sandbox() {
	[ "${system%% *}" = "$2" ] || return
	section "$1"
	runner=$(command -v "$3") || return
	echo "$runner"
	section "$1 trial"
	verdict=$(eval "$4" 2>&1)
	printf '%s\n' "$verdict"
	[ "$verdict" = confined ] || return
	section answer
	eval "$5"
	exit
}
