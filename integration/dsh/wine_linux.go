package dsh

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// underWine lays out a folder in which "node" is Node for Windows. Wine 8 has neither
// TCP keepalives nor junctions, so DSH's home lies where its packages are found without any.
const underWine = `
	mkdir -p node/bin dsh/home/profiles
	ln -s "$WINDOWS/dsh/node_modules" dsh/node_modules
	cp -R "$PROFILE" dsh/home/profiles/headless
	bin=dsh/home/profiles/headless/node_modules/dshremote/bin/windows-amd64
	mkdir -p $bin
	cp "$PROGRAM" $bin/dshremote.exe
	cat >node/wine.cjs <<-END
		require('fs').symlinkSync = () => {}
		require('module').syncBuiltinESMExports()
		process.binding('tcp_wrap').TCP.prototype.setKeepAlive = () => 0
	END
	# Node for Windows cannot open a Unix pipe.
	cat >node/bin/node <<-END
		#!/bin/sh
		log=\$(mktemp -p "$PWD")
		wine "$WINDOWS/node/node.exe" --require "Z:$PWD/node/wine.cjs" "\$@" </dev/null >"\$log" 2>&1
		status=\$?
		cat "\$log"
		exit \$status
	END
	chmod +x node/bin/node`

// UnderWine returns DSH for Windows, in dir, with the plugin and that build of its
// program. wine is the environment that selects the prefix.
func (k *Kit) UnderWine(dir, program string, wine []string) (*Install, error) {
	windows := filepath.Join(k.template.tools, "windows")
	if _, err := os.Stat(windows); err != nil {
		return nil, fmt.Errorf("DSH for Windows is not installed; run `make test-windows`: %w", err)
	}
	command := func(ctx context.Context, argv ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, wine...), outputGrace
		return cmd
	}
	layOut := command(context.Background(), "sh", "-ec", underWine)
	layOut.Env = append(layOut.Env, "WINDOWS="+windows, "PROFILE="+k.template.profileDir(), "PROGRAM="+program)
	if output, err := layOut.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return &Install{Home: filepath.Join(dir, "dsh", "home"), profile: "headless", tools: dir, command: command}, nil
}
