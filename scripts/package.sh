#!/bin/sh
# Packs the plugin, with a program for each platform, into an emptied dist/.
# Usage: scripts/package.sh GOOS-GOARCH...
set -eu
cd "$(dirname "$0")/.."

# The programs of other platforms may be old. Go leaves one alone that is up to date.
for folder in bin/*-*64; do
	case " $* " in *" ${folder#bin/} "*) ;; *) rm -rf "$folder" ;; esac
done
for platform; do scripts/build.sh "$platform" "bin/$platform"; done
scripts/notices.sh "$@" >bin/THIRD-PARTY-NOTICES.txt

rm -rf dist
mkdir dist
npm pack --ignore-scripts --loglevel error --pack-destination dist
