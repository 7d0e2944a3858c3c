// Package confine wraps commands in a sandbox on the machine. It offers a
// sandbox only after seeing it work there.
package confine

import (
	"path"
	"strings"
)

// Sandbox is a way to confine commands on one machine.
type Sandbox struct {
	Name string `json:"name"`

	// Enforcement is "full" or "partial", as DSH reports it.
	Enforcement string `json:"enforcement"`

	// A failed command whose stderr holds Denial, in any case, was stopped by the
	// sandbox. One whose stderr holds RunnerFailure, with RunnerStatus if that is
	// set, never ran.
	Denial        string `json:"denial"`
	RunnerFailure string `json:"runnerFailure"`
	RunnerStatus  int    `json:"runnerStatus,omitempty"`

	// OpenToWindows says that a command can leave it by starting a Windows program.
	OpenToWindows bool `json:"openToWindows,omitempty"`

	// Wrap returns argv inside the sandbox, or says why the profile cannot be enforced.
	Wrap func(profile Profile, argv []string) ([]string, error) `json:"-"`
}

// Profile is what one command may do. Its paths are real ones.
type Profile struct {
	Workspace string // writable, along with temporary files; "" for read-only
	TempDir   string // the account's own, if it has one
	Private   string // stays read-only wherever it lies

	// SharePIDs shows the command the machine's other processes, if that opens no way out.
	SharePIDs bool

	hidden string // a folder that the command finds empty
}

// Confinement is a machine's sandbox, or the reason why it has none.
type Confinement struct {
	Sandbox *Sandbox `json:"sandbox,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

// Within reports whether file is dir or lies below it. Both are clean, real paths.
func Within(dir, file string) bool {
	return path.IsAbs(dir) && (file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/"))
}
