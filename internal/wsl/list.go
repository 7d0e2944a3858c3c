package wsl

import (
	"context"
	"errors"
	"os/exec"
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
	// An older wsl.exe with nothing to list fails with a translated sentence.
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return nil, nil
	}
	return strings.FieldsFunc(decode(output), func(char rune) bool { return char == '\n' }), err
}
