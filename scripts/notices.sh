#!/bin/sh
# Prints the licence of everything that is linked into the program for these platforms.
# Usage: scripts/notices.sh GOOS-GOARCH...
set -eu
cd "$(dirname "$0")/.."

# notice NAME FOLDER...
notice() {
	name=$1
	shift
	texts=$(find -H "$@" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
	[ -n "$texts" ] || { echo "notices: $name has no licence file in $*" >&2; exit 1; }
	printf '\n======== %s ========\n\n' "$name"
	echo "$texts" | while read -r text; do cat "$text"; done
}

modules=$(for platform; do
	CGO_ENABLED=0 GOOS=${platform%-*} GOARCH=${platform#*-} go list -deps \
		-f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/dshremote
done)

echo 'The dshremote program includes the following software.'
# Some packagers move Go's own licence out of GOROOT. The vendored x/crypto carries the same text.
notice "Go $(go env GOVERSION)" "$(go env GOROOT)/src/vendor/golang.org/x/crypto"
echo "$modules" | sort -u | while read -r path version folder; do notice "$path $version" "$folder"; done
