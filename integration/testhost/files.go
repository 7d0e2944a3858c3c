//go:build linux

package testhost

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// Path returns the local name of an absolute path on the machine, for use with
// package os. The kernel follows an absolute symlink on the way against the
// local root, so use [Machine.Run] where there may be one.
func (m *Machine) Path(name string) string {
	return fmt.Sprintf("/proc/%d/root%s", m.init.Process.Pid, name)
}

// ReadFile returns the content of a file on the machine.
func (m *Machine) ReadFile(name string) (string, error) {
	content, err := os.ReadFile(m.Path(name))
	return string(content), err
}

// WriteFile writes a file on the machine and gives it, and the folders that it
// has to create, to an account.
func (m *Machine) WriteFile(account, name, content string, mode fs.FileMode) error {
	if err := m.MkdirAll(account, path.Dir(name)); err != nil {
		return err
	}
	// A child forked meanwhile would hold the file open, and a program that is open for writing cannot run.
	syscall.ForkLock.RLock()
	err := os.WriteFile(m.Path(name), []byte(content), mode)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	return m.give(account, name, mode)
}

// MkdirAll creates a folder and its missing parents on the machine, and gives
// the new ones to an account.
func (m *Machine) MkdirAll(account, name string) error {
	if _, err := os.Stat(m.Path(name)); !errors.Is(err, fs.ErrNotExist) || name == "/" {
		return err
	}
	if err := m.MkdirAll(account, path.Dir(name)); err != nil {
		return err
	}
	if err := os.Mkdir(m.Path(name), 0o755); err != nil {
		return err
	}
	return m.give(account, name, 0o755)
}

// give sets the owner and then the mode, since chown clears set-id bits.
func (m *Machine) give(account, name string, mode fs.FileMode) error {
	owner, ok := accounts[account]
	if !ok {
		return fmt.Errorf("no account %q on a test machine", account)
	}
	if err := os.Chown(m.Path(name), owner.id, owner.id); err != nil {
		return err
	}
	return os.Chmod(m.Path(name), mode)
}
