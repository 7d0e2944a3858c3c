#!/bin/sh
# Adds to dist/ a CLI archive for each program that scripts/package.sh built, and the checksums.
set -eu
cd "$(dirname "$0")/.."

version=$(node -p 'require("./package.json").version')
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for folder in bin/*-*64; do
	name=dshremote-$version-${folder#bin/}
	mkdir "$stage/$name"
	cp "$folder"/* LICENSE README.md bin/THIRD-PARTY-NOTICES.txt "$stage/$name"
	tar -czf "dist/$name.tar.gz" -C "$stage" --numeric-owner --owner=0 --group=0 "$name"
done

cd dist
sha256sum dshremote-* >SHA256SUMS
cat SHA256SUMS
