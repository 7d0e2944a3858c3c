# shellcheck shell=sh
# Prints the environment that a channel starts with, and then the one of an
# interactive login: the stock .bashrc stops early for any other, and with it
# nvm, conda and cargo. This is no job, so that no secret is written to a spool.

# capture TAG SECONDS LOGIN: each variable is a section, named "base" or "login".
# After each set, "rg" says where its PATH finds that, which saves the first search a trip.
# shellcheck disable=SC2089,SC2090,SC2154 # The quotes are for awk; $system_path is set before.
capture() {
	exec </dev/null 2>/dev/null
	# Not every env has -0.
	DSH_AWK=$(PATH=$system_path command -v awk)
	DSH_PRINT='BEGIN { for (name in ENVIRON) printf "%s\n%s=%s", ARGV[1], name, ENVIRON[name] }'
	"$DSH_AWK" "$DSH_PRINT" "$1base"
	echo "$1rg"
	command -v rg
	printf '%s\n' "$1noise"

	if limit=$(PATH=$system_path command -v timeout); then
		set -- "$1" "$3" "$limit" -s KILL "$2"
	else
		set -- "$1" "$3" "$(PATH=$system_path command -v perl)" -e 'alarm shift; exec @ARGV' "$2"
	fi
	# Every login shell reads these alike. 42 tells success from an rc file that ran another shell.
	DSH_REPORT="exec /bin/sh -c '\"\$DSH_AWK\" \"\$DSH_PRINT\" $1login; echo $1rg; command -v rg; echo $1end; exit 42'"
	# A shell that an rc file execs gets only our input, and so is not interactive: it is run again as one that is.
	typed="/bin/sh -c 'exec \"\$(PATH=\$DSH_PATH; readlink /proc/\$PPID/exe || ps -o comm= -p \$PPID)\" -ic \"\$DSH_REPORT\" </dev/null'"
	DSH_PATH=$system_path
	export DSH_AWK DSH_PRINT DSH_REPORT DSH_PATH
	dsh_tag=$1 dsh_login=$2
	shift 2
	[ "$dsh_login" = false ] || for way in -ilc replaced -l -ic; do
		case $way in
		replaced) printf '%s\n' "$typed" "$DSH_REPORT" | "$@" "${SHELL:-/bin/sh}" -ilc "$DSH_REPORT" ;;
		# tcsh takes -l only alone.
		-l) printf '%s\n' "$DSH_REPORT" | "$@" "${SHELL:-/bin/sh}" -l ;;
		*) "$@" "${SHELL:-/bin/sh}" $way "$DSH_REPORT" ;;
		esac
		case $? in 42 | 124 | 137 | 142) break ;; esac
	done
	printf '%s\n' "${dsh_tag}end"
	exit
}
