package wsl

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Installed is a distribution on this computer.
type Installed struct {
	Name    string `json:"name"`
	Default bool   `json:"default"`
	Running bool   `json:"running"`
}

// plumbing is what container tools install for their own use.
var plumbing = []string{"docker-desktop", "docker-desktop-data", "rancher-desktop-data"}

// errorCode matches Wsl/Service/E_ACCESSDENIED, or the 0x80070422 of an older wsl.exe.
var errorCode = regexp.MustCompile(`\bWsl(/\w+)+|\b0x[[:xdigit:]]{8}\b`)

// nothingInstalled are the codes for no distribution, and for no WSL.
var nothingInstalled = []string{"WSL_E_DEFAULT_DISTRO_NOT_FOUND", "WSL_E_WSL_OPTIONAL_COMPONENT_REQUIRED", "0x8007019e"}

// List returns the distributions, the default one first, and starts none. It
// uses only listings of bare names, which are the same in every language.
func List(ctx context.Context) ([]Installed, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSilent)
	defer cancel()
	var all, running []string
	var asking errgroup.Group
	asking.Go(func() (err error) { all, err = names(ctx, "--list", "--quiet"); return err })
	asking.Go(func() (err error) { running, err = names(ctx, "--list", "--running", "--quiet"); return err })
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	installed := []Installed{}
	for at, name := range all {
		if !slices.Contains(plumbing, name) {
			installed = append(installed, Installed{Name: name, Default: at == 0, Running: slices.Contains(running, name)})
		}
	}
	return installed, nil
}

func names(ctx context.Context, args ...string) ([]string, error) {
	cmd, err := command(ctx, args...)
	if errors.Is(err, errNoDistro) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if refused, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, listFailure(decode(output) + "\n" + decode(refused.Stderr))
	}
	return strings.FieldsFunc(decode(output), func(char rune) bool { return char == '\n' }), err
}

// listFailure is nil if wsl.exe only has nothing to list. An older one says so
// with a translated sentence and no code.
func listFailure(said string) error {
	code := errorCode.FindString(said)
	if code == "" || slices.Contains(nothingInstalled, path.Base(code)) {
		return nil
	}
	return fmt.Errorf("cannot list the WSL distributions: %w", quoted(said, "check that `wsl --list` works"))
}
