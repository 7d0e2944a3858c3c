//go:build unix

package wsl

import "syscall"

// detached keeps Ctrl-C from wsl.exe, through which we still have to end the commands.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
