package wsl

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives wsl.exe a console of its own, with no window. It can then neither
// change the modes of ours nor get the Ctrl-C after which we still have to end the commands.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
