#!/bin/sh
# Process 1 of a test machine, in new mount, PID and UTS namespaces.
# Usage: boot.sh HOSTNAME [SHARE_NAME FOLDER]...
set -eu
[ $$ = 1 ] || { echo 'boot.sh must be process 1 of its own namespaces' >&2; exit 1; }

cd /
mount -t proc proc /proc
echo "$1" >/proc/sys/kernel/hostname
shift

mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/sshd /run/testhost

# Shares come first: their sources may lie in a folder that is covered below.
while [ $# -gt 0 ]; do
	mkdir -p "/run/share/$1"
	mount --bind -o ro "$2" "/run/share/$1"
	shift 2
done

for dir in /etc /usr; do
	layers=/run/testhost/overlay$dir
	mkdir -p "$layers/upper" "$layers/work"
	mount -t overlay -o "lowerdir=$dir,upperdir=$layers/upper,workdir=$layers/work" overlay "$dir"
done
for dir in /home /srv /var/log; do
	mount -t tmpfs -o mode=755 tmpfs "$dir"
done
for dir in /tmp /var/tmp /dev/shm; do
	mount -t tmpfs -o mode=1777 tmpfs "$dir"
done
mount -t tmpfs -o mode=700 tmpfs /root

echo ready
exec >/dev/null 2>&1

# Our owner holds the other end of stdin. When it closes that, or dies, we exit
# and the kernel ends every process in here. While it waits, the shell reaps orphans.
cat
exit 0
