# shellcheck shell=sh
# shellcheck disable=SC2154 # $folder, $pid and $groups come from folder.sh and control.sh.
# Lists the running jobs of all of this account's clients. A job keeps no note of
# its command, which may hold a secret: the process list has it.

section now
date +%s
[ -z "$folder" ] || for job in "${folder%/*}"/*/job-*; do
	if [ -e "${job%/*}/reaped" ] || ! job_groups "$job"; then continue; fi
	section job
	printf %s "$job"
	section started
	stat -c %Y -- "$job/pid" || stat -f %Fm -- "$job/pid"
	if read -r held_by <"${job%/*}/holder" && read -r left_by <"${job%/*}/vacant" && [ "$held_by" = "$left_by" ]; then
		section vacant
	fi
	# On a terminal, the session's leader is ours.
	[ ! -s "$job/command/pid" ] || read -r pid <"$job/command/pid"
	# The command itself, or else the first process that it has left.
	shown=$(processes | awk -v leader="$pid" -v groups=" $groups" '
		$2 !~ /^Z/ && index(groups, " " $4 " ") && (shown == "" || $1 == leader) { shown = $1 }
		END { print shown }')
	section pid
	echo "$shown"
	section command
	arguments_of "$shown" | head -c 8192
done 2>/dev/null
