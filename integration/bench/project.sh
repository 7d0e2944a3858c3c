#!/bin/sh
# Replaces the current folder's content with the project that the benchmark works on:
# a git repository with an AGENTS.md and 200 files of 4 kB.
set -eu
[ "$PWD" = /srv/app ]

find . -mindepth 1 -delete
git init --quiet
echo 'Keep functions short.' >AGENTS.md
for i in $(seq 100); do
	mkdir -p src "pkg/part$i/internal"
	{ echo "// module $i"; seq -f 'const value%g = compute("some argument")' 100; } >"src/module$i.js"
	cp "src/module$i.js" "pkg/part$i/internal/index.js"
done
