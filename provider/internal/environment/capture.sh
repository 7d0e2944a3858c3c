# shellcheck shell=sh
# Prints the environment that a channel starts with, and then the one of an
# interactive login: the stock .bashrc stops early for any other, and with it
# nvm, conda and cargo. This runs before our own PATH is set, and is no job, so
# that no secret in it is written to a spool.

# capture TAG SECONDS LOGIN
capture() {
	exec </dev/null 2>/dev/null
	printf '%s\n' "$1base"
	/usr/bin/env -0
	printf '%s\n' "$1noise"
	timeout=$(PATH=/usr/bin:/bin:$PATH command -v timeout)
	# Every login shell reads this alike. 42 tells success from an rc file that ran another shell.
	print="exec /bin/sh -c 'echo $1login; /usr/bin/env -0; echo $1end; exit 42'"
	# tcsh takes -l only alone.
	[ "$3" = false ] || for flags in -ilc -lc -ic; do
		"$timeout" -s KILL "$2" "${SHELL:-/bin/sh}" "$flags" "$print"
		case $? in 42 | 124 | 137) break ;; esac
	done
	printf '%s\n' "$1end"
	exit
}
