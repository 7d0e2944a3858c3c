#!/bin/sh
# Installs what the tests, the linters and the demo need. Running it again does nothing.
# Usage: scripts/setup.sh PART...   where a part is system, dsh, plugin, linter or windows
# Only `system` touches anything outside this checkout.
set -eu
cd "$(dirname "$0")/.."

NODE_VERSION=26
WINDOWS_NODE_VERSION=22 # the newest that we could get for Wine
PNPM_VERSION=12.32.0
GOLANGCI_LINT_VERSION=2.16.0

# Each line is a program and the Debian package that holds it.
SYSTEM_PROGRAMS='
bwrap bubblewrap
busybox busybox
chromium chromium
dbus-daemon dbus-daemon
dbus-send dbus-bin
dropbear dropbear-bin
fish fish
gcc gcc
git git
gnome-keyring-daemon gnome-keyring
google-authenticator libpam-google-authenticator
nsenter util-linux
ps procps
rg ripgrep
shellcheck shellcheck
ss iproute2
ssh openssh-client
sshd openssh-server
tcsh tcsh
vim vim
wine wine
wineserver wine64
zsh zsh
'

tools=$PWD/.tools
PATH=$tools/node/bin:$tools/pnpm/node_modules/.bin:$PATH:/usr/sbin

say() { echo "setup: $*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# once NAME INPUTS runs install_NAME, unless it has already succeeded with the same inputs.
once() {
	stamp=$tools/installed/$1
	[ "$(cat "$stamp" 2>/dev/null)" != "$2" ] || return 0
	say "installing $1"
	mkdir -p "$tools/installed"
	rm -f "$stamp"
	"install_$1"
	echo "$2" >"$stamp"
}

install_system() {
	missing=$(echo "$SYSTEM_PROGRAMS" | while read -r program package; do
		[ -z "$program" ] || have "$program" || printf '%s ' "$package"
	done)
	[ -n "$missing" ] || return 0
	have apt-get || die "install your system's equivalents of these Debian packages: $missing"
	say "installing $missing"
	as_root apt-get update -qq
	# shellcheck disable=SC2086 # one word for each package
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >/dev/null
}

install_node() {
	rm -rf "$tools/node"
	if have node && [ "$(node -p 'parseInt(process.versions.node)')" -ge $NODE_VERSION ]; then
		ln -s "$(node -p 'path.resolve(process.execPath, "../..")')" "$tools/node"
	elif have micromamba; then
		micromamba create --yes --quiet --prefix "$tools/node" --override-channels --channel conda-forge "nodejs=$NODE_VERSION"
	else
		die "the tests need Node $NODE_VERSION or newer: put that on PATH, or micromamba, which can fetch it"
	fi
	hash -r
}

install_pnpm() {
	npm install --prefix "$tools/pnpm" --no-audit --no-fund --loglevel error "pnpm@$PNPM_VERSION"
}

install_dsh() {
	mkdir -p "$tools/dsh"
	cp scripts/dsh/* "$tools/dsh"
	(cd "$tools/dsh" && CI=true pnpm install --frozen-lockfile --loglevel error)
}

# Node and DSH as Windows has them, to run under Wine.
install_windows() {
	have micromamba || die "Node for Windows comes from conda-forge: put micromamba on PATH"
	rm -rf "$tools/windows"
	mkdir -p "$tools/windows/dsh"
	micromamba create --yes --quiet --prefix "$tools/windows/node" --platform win-64 --no-deps --override-channels --channel conda-forge "nodejs=$WINDOWS_NODE_VERSION"
	cp scripts/dsh/* "$tools/windows/dsh"
	(cd "$tools/windows/dsh" && CI=true pnpm install --frozen-lockfile --ignore-scripts --os win32 --cpu x64 --loglevel error)
}

install_plugin() {
	npm ci --no-audit --no-fund --loglevel error
}

# From source, because it checks no newer Go than the one that built it.
install_linter() {
	GOBIN=$tools/linter/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT_VERSION"
}

for part in "$@"; do
	case $part in
	system) install_system ;;
	dsh)
		once node "$NODE_VERSION"
		once pnpm "$PNPM_VERSION"
		once dsh "$(cat scripts/dsh/* | cksum)"
		;;
	plugin)
		[ -d node_modules ] || rm -f "$tools/installed/plugin"
		once node "$NODE_VERSION"
		once plugin "$(cksum <package-lock.json)"
		;;
	windows) once windows "$WINDOWS_NODE_VERSION $(cat scripts/dsh/* | cksum)" ;;
	linter) once linter "$GOLANGCI_LINT_VERSION" ;;
	*) die "unknown part '$part': use system, dsh, plugin, linter or windows" ;;
	esac
done
