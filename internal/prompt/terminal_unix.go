//go:build !windows

package prompt

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func openTerminal() (terminal, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return terminal{}, err
	}
	// A background process would be stopped for using it.
	if foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP); err == nil && foreground != unix.Getpgrp() {
		return terminal{}, errors.Join(errors.New("the terminal belongs to another job"), tty.Close())
	}
	return terminal{tty, tty}, nil
}

// waitBriefly uses select, since neither poll nor kqueue works on macOS's /dev/tty.
func (t terminal) waitBriefly() (ready bool, err error) {
	fd := int(t.in.Fd())
	if fd >= unix.FD_SETSIZE {
		return true, nil
	}
	var set unix.FdSet
	set.Set(fd)
	timeout := unix.NsecToTimeval(int64(100 * time.Millisecond))
	n, err := unix.Select(fd+1, &set, nil, nil, &timeout)
	if errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return n > 0, err
}
