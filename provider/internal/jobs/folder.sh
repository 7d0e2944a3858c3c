# shellcheck shell=sh
# The private folder in which one client keeps its jobs and the records of its
# saves, and its lease. It is named CLIENT.RANDOM, and holds besides:
#
#   holder    the number of the resident shell that has it; later ones count higher
#   vacant    that number too, once that shell's link is gone
#   reaped    present once another client has begun to close it
#   after.N   who came after holder N: a file if it was a successor, a folder if
#             its lease ran out. Only one of them can be made

folder='' holder='' lease=0 save_lease=0

is_ours() {
	# shellcheck disable=SC3067 # Every sh that we meet has -O.
	[ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]
}

# take_folder FOLDER: also fails if its file system is full, or if the request
# was held up on an old link.
take_folder() {
	is_ours "${1%/*}" && is_ours "$1" || return
	if read -r previous <"$1/holder" && [ "$previous" != "$holder" ]; then
		[ "$previous" -lt "$holder" ] && true >>"$1/after.$previous" || return
	fi
	echo "$holder" >"$1/holder" && folder=$1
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

# hold_folder PREVIOUS NAME HOLDER LEASE_SECONDS SAVE_LEASE_SECONDS: resumes the
# folder of an earlier connection. A new one gets a new name, so that the absence
# of a job in a folder proves that it never ran.
hold_folder() {
	[ "$3" -lt "${holder:-0}" ] || holder=$3
	lease=$4 save_lease=$5
	take_folder "$folder" || take_folder "$1" || make_folder "$2" || return 0
	section folder
	echo "$folder"
}

end_jobs() (
	for job in "$1"/job-*; do
		[ -e "$job/owner" ] || continue
		{
			if ! void "$job" && job_pid "$job" && owned "$job"; then
				term_tree "$job"
				kill_tree "$job" 2
			fi
			stop_spooling "$job"
		} &
	done
	wait
)

# close_folder FOLDER: ends its jobs and removes it.
close_folder() {
	[ -n "$1" ] || return 0
	end_jobs "$1"
	# A job may have started meanwhile. Under another name, none can start.
	mv -- "$1" "$1.closed" && set -- "$1.closed" && end_jobs "$1"
	# Each file that a supervisor makes meanwhile can fail one try.
	tries=30
	until rm -rf -- "$1" || [ $((tries -= 1)) -eq 0 ]; do :; done
	rmdir -- "${1%/*}"
} >/dev/null 2>&1

# reap CLIENT...: closes, in the background, what dead clients have left.
reap() {
	[ -n "$folder" ] || return 0
	for client; do
		for other in "${folder%/*}/$client".*; do
			# With exec, as in end_job.
			true 2>/dev/null >"$other/reaped" && (exec >/dev/null 2>&1 && close_folder "$other" &)
		done
	done
}

# finish CLIENT: a cut while one was made can leave it more folders than one.
finish() {
	[ -n "$folder" ] || return 0
	for other in "${folder%/*}/$1".*; do close_folder "$other"; done
	folder=
}

# keep_lease: the link is gone. Unless the client comes back and takes the folder
# over, close it: soon if it holds nothing that the client may ask about, and
# otherwise when the lease runs out.
keep_lease() {
	still_held && echo "$holder" >"$folder/vacant"
	while still_held; do
		sleep 3
		lease=$((lease - 3)) save_lease=$((save_lease - 3))
		if [ $lease -gt 0 ]; then
			any_exists "$folder"/job-*/owner && continue
			[ $save_lease -gt 0 ] && any_exists "$folder"/save.* && continue
		fi
		# A full file system refuses the claim too, but then it refuses a successor's.
		mkdir -- "$folder/after.$holder" || [ ! -e "$folder/after.$holder" ] || return
		close_folder "$folder"
		return
	done
}

still_held() {
	[ -n "$folder" ] && read -r current <"$folder/holder" && [ "$current" = "$holder" ]
}

any_exists() {
	[ -e "$1" ]
}
