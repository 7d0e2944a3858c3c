package jumphost

import (
	"context"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// shellCommand runs the line as Windows OpenSSH does: with no shell between.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	program := line
	if words, err := windows.DecomposeCommandLine(line); err == nil && len(words) > 0 {
		program = words[0]
	}
	command := exec.CommandContext(ctx, program)
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return command
}
