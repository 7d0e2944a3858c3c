# shellcheck shell=sh

# load LENGTH: evaluates that many bytes of input. The start-up loop would read
# them one at a time, which for a library takes longer than starting dd.
load() {
	loaded=
	while [ ${#loaded} -lt "$1" ]; do
		# The dot protects newlines at the end.
		part=$(dd bs=$(($1 - ${#loaded})) count=1 2>/dev/null && echo .)
		[ ${#part} -gt 1 ] || exit
		loaded=$loaded${part%.}
	done
	eval "$loaded"
}
