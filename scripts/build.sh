#!/bin/sh
# Builds the program for one platform. plugin/src/launcher.ts does the same where there is no sh.
# Usage: scripts/build.sh GOOS-GOARCH FOLDER
set -eu
cd "$(dirname "$0")/.."

CGO_ENABLED=0 GOOS=${1%-*} GOARCH=${1#*-} go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$2/" ./cmd/dshremote
