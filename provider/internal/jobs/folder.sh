# shellcheck shell=sh
# The private folder in which one client keeps its jobs, and its lease.

folder='' holder='' lease=0

is_ours() {
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	[ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]
}

# take_folder FOLDER: also fails if its file system is full.
take_folder() {
	is_ours "${1%/*}" && is_ours "$1" && echo "$holder" >"$1/holder" && folder=$1
} 2>/dev/null

# make_folder NAME: memory comes first, so that output touches no disk. The
# sandbox has a /dev of its own, and so does not even see it there.
make_folder() {
	for base in /dev/shm /var/tmp /tmp "$HOME"; do
		cd -P -- "$base" || continue
		parent=${PWD%/}/dshremote-$(id -u)
		# The second try is for a parent that its last user has just removed.
		for _ in 1 2; do
			mkdir -m 700 -- "$parent"
			is_ours "$parent" && mkdir -m 700 -- "$parent/$1" && take_folder "$parent/$1" && return
			rm -rf -- "${parent:?}/$1"
		done
		rmdir -- "$parent"
	done
	return 1
} 2>/dev/null

# hold_folder PREVIOUS NAME HOLDER LEASE_SECONDS: resumes the folder of an earlier
# connection. A new one gets a new name, so that the absence of a job in a
# folder proves that it never ran.
hold_folder() {
	holder=$3 lease=$4
	take_folder "$1" || make_folder "$2" || return 0
	section folder
	echo "$folder"
}

# close_folder FOLDER: ends its jobs and removes it.
close_folder() {
	[ -n "$1" ] || return 0
	(
		for job in "$1"/job-*; do
			[ -e "$job/owner" ] || continue
			{
				end_tree "$job" 40
				stop_spooling "$job"
			} &
		done
		wait
	)
	rm -rf -- "$1" || rm -rf -- "$1"
	rmdir -- "${1%/*}"
} >/dev/null 2>&1

# reap OWNER INSTANCE: closes what the owner's earlier instances left when they crashed.
reap() {
	[ -n "$folder" ] || return 0
	for other in "${folder%/*}/$1".*; do
		case $other in
		*/"$1.$2".*) ;;
		*) [ ! -d "$other" ] || (close_folder "$other" &) ;;
		esac
	done
}

finish() {
	close_folder "$folder"
	folder=
}

# keep_lease: the link is gone. Unless the client comes back and takes the folder
# over, close it: soon if it has no jobs, and otherwise when the lease runs out.
keep_lease() {
	while [ -n "$folder" ]; do
		sleep 3
		read -r current <"$folder/holder" && [ "$current" = "$holder" ] || return
		set -- "$folder"/job-*/owner
		if [ ! -e "$1" ] || [ $((lease -= 3)) -le 0 ]; then finish; fi
	done
}
