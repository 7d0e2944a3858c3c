#!/bin/sh
# Fails if the committed JavaScript is not what the TypeScript builds to.
# Users install from a git URL, where no build step may run.
set -eu
cd "$(dirname "$0")/.."

before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
cp -R plugin/lib "$before/lib"

# Building from nothing also shows files whose source is gone.
rm -rf plugin/lib
npm run --silent build || { rm -rf plugin/lib; cp -R "$before/lib" plugin/lib; exit 1; }

if ! diff -rq "$before/lib" plugin/lib >&2; then
	echo 'plugin/lib was out of date and has been rebuilt: commit it' >&2
	exit 1
fi
