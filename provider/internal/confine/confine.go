// Package confine wraps commands in a sandbox on the machine. It offers a
// sandbox only after seeing it work there.
package confine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// Sandbox is a way to confine commands on one machine.
type Sandbox struct {
	Name string `json:"name"`

	// Enforcement is "full" or "partial", as DSH reports it.
	Enforcement string `json:"enforcement"`

	// A failed command whose stderr holds Denial, in any case, was stopped by the
	// sandbox. One whose stderr holds RunnerFailure never ran.
	Denial        string `json:"denial"`
	RunnerFailure string `json:"runnerFailure"`

	runner       []string
	canSharePIDs bool
}

// Profile is what one command may do.
type Profile struct {
	Workspace string // writable, with an empty /tmp; "" for read-only
	Private   string // stays read-only wherever it lies

	// SharePIDs shows the command the machine's other processes, if that opens no way out.
	SharePIDs bool
}

// Root would otherwise keep the power to mount the file system writable again.
// It keeps what ordinary work on other accounts' files and processes needs.
var rootCapabilities = []string{
	"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_FSETID", "CAP_KILL",
	"CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID",
}

// Confinement is a machine's sandbox, or the reason why it has none.
type Confinement struct {
	Sandbox *Sandbox `json:"sandbox,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

// Probe tries bubblewrap on a machine. root says that the account is root.
func Probe(ctx context.Context, resident shell.Caller, root bool) (Confinement, error) {
	sandbox := &Sandbox{
		Name: "bubblewrap", Enforcement: "full",
		Denial: "read-only file system", RunnerFailure: "bwrap: ",
		runner: []string{"bwrap"}, canSharePIDs: true,
	}
	if root {
		sandbox.runner = append(sandbox.runner, "--cap-drop", "ALL")
		for _, capability := range rootCapabilities {
			sandbox.runner = append(sandbox.runner, "--cap-add", capability)
		}
	}

	// Inside, even /tmp must refuse a write, and the resident shell's /proc entry
	// must not lead back to the real root.
	check := []string{"/bin/sh", "-c", `touch /tmp 2>&1 | grep -q Read-only && [ ! -e "/proc/$0/root/." ] && echo confined`}
	try := func(name string, profile Profile) string {
		command := shell.Command("", sandbox.Wrap(profile, check)...)
		return "section " + name + "\n" + strings.TrimSuffix(command, "\n") + " $$\n"
	}
	reply, err := resident.Call(ctx, "section program; command -v bwrap\n"+try("private", Profile{})+try("shared", Profile{SharePIDs: true}))
	if err != nil {
		return Confinement{}, err
	}
	// A command's own PATH must have no say in which one runs.
	if sandbox.runner[0] = reply.Line("program"); !path.IsAbs(sandbox.runner[0]) {
		return Confinement{Reason: "bubblewrap (bwrap) is not installed"}, nil
	}
	if answer := cmp.Or(reply.Line("private"), "its sandbox does not hold"); answer != "confined" {
		return Confinement{Reason: fmt.Sprintf("bubblewrap does not work (%q)", answer[:min(len(answer), 300)])}, nil
	}
	sandbox.canSharePIDs = reply.Line("shared") == "confined"
	return Confinement{Sandbox: sandbox}, nil
}

// Wrap returns argv inside DSH's own bubblewrap profile.
func (s *Sandbox) Wrap(profile Profile, argv []string) []string {
	args := slices.Concat(s.runner, []string{"--ro-bind", "/", "/"})
	// Binding all of / would hide the mounts that follow, so it goes first.
	if profile.Workspace == "/" {
		args = append(args, "--bind", "/", "/")
	}
	args = append(args, "--dev", "/dev", "--proc", "/proc", "--die-with-parent")
	if !profile.SharePIDs || !s.canSharePIDs {
		args = append(args, "--unshare-pid")
	}
	if profile.Workspace != "" && profile.Workspace != "/" {
		args = append(args, "--tmpfs", "/tmp", "--bind", profile.Workspace, profile.Workspace)
	}
	if profile.Workspace != "" && Within(profile.Workspace, profile.Private) {
		args = append(args, "--ro-bind", profile.Private, profile.Private)
	}
	return slices.Concat(args, []string{"--"}, argv)
}

// Within reports whether file is dir or lies below it. Both are clean, real paths.
func Within(dir, file string) bool {
	return path.IsAbs(dir) && (file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/"))
}
