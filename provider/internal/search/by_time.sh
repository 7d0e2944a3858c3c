# shellcheck shell=sh
# Runs an "rg --files --null" and prints each path after its time of modification.
PATH=/usr/bin:/bin:$PATH
exec 4>&1
status=$({ {
	"$@"
	echo $? >&3
} | LC_ALL=C TZ=UTC0 xargs -0 -r stat -L -c '%y %n' -- >&4 2>/dev/null; } 3>&1)
exit "$status"
