//go:build linux

package testhost

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Process is a live process on a machine.
type Process struct {
	// PID is valid on the machine only: signal it through [Machine.Run].
	PID int
	// Command is the command line, joined by spaces.
	Command string
}

// Processes lists the live processes of an account, those of sshd included.
func (m *Machine) Processes(account string) ([]Process, error) {
	entries, err := os.ReadDir(m.Path("/proc"))
	if err != nil {
		return nil, err
	}
	var found []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue // it has just ended
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != accounts[account].id {
			continue
		}
		// A zombie has no command line.
		if argv, err := m.ReadFile("/proc/" + entry.Name() + "/cmdline"); err == nil && argv != "" {
			found = append(found, Process{pid, strings.TrimSpace(strings.ReplaceAll(argv, "\x00", " "))})
		}
	}
	return found, nil
}
