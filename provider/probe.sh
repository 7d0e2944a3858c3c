# shellcheck shell=sh
# shellcheck disable=SC2016 # The trap's text is expanded when it runs.
# Sets the resident shell up and finds out what the machine has.

# A lost link or a file size limit must fail a write, not end us in the middle of a save.
trap '' HUP PIPE XFSZ
trap 'exec </dev/null >/dev/null 2>&1; discard_uploads; keep_lease' EXIT

section system
uname -sm
section user
id -un
section home
echo "$HOME"
section shell
echo "$SHELL"

section temp
[ -z "$TMPDIR" ] || (cd -P -- "$TMPDIR" && pwd) 2>/dev/null
section bash
command -v bash

section missing
for tool in awk cat cmp dd find grep head readlink stat tail tee tr; do
	command -v $tool >/dev/null || printf '%s ' $tool
done
command -v setsid >/dev/null || command -v perl >/dev/null || printf 'setsid '

section setsid
# Only with -w does it remark on every signal that ends the command.
if setsid -f -w true 2>/dev/null; then echo "$(command -v setsid) -f -w"; else command -v setsid || command -v perl; fi

section rg
command -v rg && section rg-version && rg --version
