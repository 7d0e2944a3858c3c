//go:build !windows

package jumphost

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
)

// shellCommand runs the line as ssh does: in the user's shell, with the user's
// terminal within reach for its own questions, and ended by SIGHUP.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec "+line)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGHUP) }
	return command
}
