// Package dsh runs the real DeepSeek Harness (DSH) that `make setup` installed,
// with a scripted model and a home of its own, locally or on a test machine.
package dsh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Install is DSH in one place, with one home.
type Install struct {
	// Home is DSH_HOME.
	Home string
	// Env holds further NAME=VALUE pairs for everything that runs.
	Env []string

	// profile is the profile that holds the plugin.
	profile string
	// tools holds node/ and dsh/, as seen from where DSH runs.
	tools string
	// command prepares a program to run there, with PATH and HOME set.
	command func(ctx context.Context, argv ...string) *exec.Cmd
}

// Local returns DSH on this computer, with HOME and DSH_HOME inside dir.
// It sees nothing of the caller's environment but PATH.
func Local(dir string) (*Install, error) {
	tools, err := toolsDir()
	if err != nil {
		return nil, err
	}
	path := strings.Join([]string{
		filepath.Join(tools, "node", "bin"), filepath.Join(tools, "pnpm", "node_modules", ".bin"), os.Getenv("PATH"),
	}, string(filepath.ListSeparator))
	command := func(ctx context.Context, argv ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, []string{"PATH=" + path, "HOME=" + dir, "TMPDIR=" + dir}, outputGrace
		return cmd
	}
	return &Install{Home: filepath.Join(dir, ".dsh"), tools: tools, command: command}, nil
}

// AddPlugin installs the tarball of `make package` into a profile, as a user would.
func (in *Install) AddPlugin(profile string) error {
	root, err := checkout()
	if err != nil {
		return err
	}
	tarballs, _ := filepath.Glob(filepath.Join(root, "dist", "dshremote-*.tgz"))
	if len(tarballs) != 1 {
		return fmt.Errorf("dist holds %d packed plugins, not one: run `make package`", len(tarballs))
	}
	_, err = in.Plugin(profile, "add", tarballs[0])
	return err
}

// Plugin runs `dsh plugin` on a profile, which is then the one that Binary looks in.
func (in *Install) Plugin(profile string, args ...string) (string, error) {
	in.profile = profile
	return in.DSH(append([]string{"plugin", "--profile", profile}, args...)...)
}

// DSH is Output for the dsh command.
func (in *Install) DSH(args ...string) (string, error) { return in.Output(in.dsh(args...)...) }

// Binary is the dshremote program inside the installed plugin.
func (in *Install) Binary() string {
	return filepath.Join(in.profileDir(), "node_modules", "dshremote", "bin", runtime.GOOS+"-"+runtime.GOARCH, "dshremote")
}

// CLI is Output for Binary.
func (in *Install) CLI(args ...string) (string, error) {
	return in.Output(append([]string{in.Binary()}, args...)...)
}

// AddWorkspace registers a machine and a folder on it, and returns the anchor.
func (in *Install) AddWorkspace(machine, dest, identityFile, folder string) (string, error) {
	if _, err := in.CLI("machine", "add", machine, dest, "--identity", identityFile); err != nil {
		return "", err
	}
	return in.CLI("workspace", "add", machine+":"+folder)
}

// ProgramFolders returns the folders of the node and the rg that DSH itself runs.
func (in *Install) ProgramFolders() []string {
	ripgrep, _ := filepath.Glob(filepath.Join(in.tools, "dsh", "node_modules", "@vscode", "ripgrep-*", "bin"))
	return append(ripgrep, filepath.Join(in.tools, "node", "bin"))
}

func (in *Install) profileDir() string { return filepath.Join(in.Home, "profiles", in.profile) }

// dsh returns the command line of `dsh ARGS`.
func (in *Install) dsh(args ...string) []string {
	return append([]string{
		filepath.Join(in.tools, "node", "bin", "node"),
		filepath.Join(in.tools, "dsh", "node_modules", "@deepseek-ai", "dsh", "lib", "bin.js"),
	}, args...)
}

func (in *Install) prepare(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := in.command(ctx, argv...)
	cmd.Env = append(cmd.Env, "DSH_HOME="+in.Home, "DSH_TELEMETRY_DISABLED=1", "pnpm_config_update_notifier=false")
	cmd.Env = append(cmd.Env, in.Env...)
	return cmd
}

// Output runs a program where DSH runs, and returns its stdout, trimmed. An error holds its stderr.
func (in *Install) Output(argv ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := in.prepare(context.Background(), argv...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (in *Install) writeFile(name, content string) error {
	_, err := in.Output("/bin/sh", "-ec", `mkdir -p "${1%/*}"; printf %s "$2" >"$1"`, "sh", name, content)
	return err
}

// checkout finds the repository that holds the working directory.
func checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this from inside the dshremote repository")
}

func toolsDir() (string, error) {
	root, err := checkout()
	if err != nil {
		return "", err
	}
	tools := filepath.Join(root, ".tools")
	if _, err := os.Stat(filepath.Join(tools, "dsh", "node_modules")); err != nil {
		return "", fmt.Errorf("DSH is not installed; run `make setup`: %w", err)
	}
	return tools, nil
}
