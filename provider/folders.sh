# shellcheck shell=sh
# For a person who chooses a folder. Subshells keep the resident shell's own state.

# folders DIR: each folder in it, links to folders too, as "NAME/", since no name holds a slash.
folders() (
	if ! cd -- "$1" 2>/dev/null || [ ! -r . ]; then
		if absent "$1"; then
			section absent
		elif [ -e "$1" ] && [ ! -d "$1" ]; then
			section other
		fi
		exit
	fi
	section folders
	for name in */ .[!.]*/ ..?*/; do
		if [ -d "./$name" ]; then printf %s "$name"; fi
	done
)

new_folder() {
	if [ -e "$1" ] || [ -L "$1" ]; then
		section exists
	else
		section complaint
		mkdir -- "$1" && section made
	fi
}
