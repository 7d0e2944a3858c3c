package prompt

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func openTerminal() (terminal, error) {
	in, err := os.OpenFile("CONIN$", os.O_RDWR, 0)
	if err != nil {
		return terminal{}, err
	}
	out, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		return terminal{}, errors.Join(err, in.Close())
	}
	return terminal{in, out}, nil
}

// waitBriefly also wakes for events that are not keys. The read that follows
// then lasts until the next key.
func (t terminal) waitBriefly() (ready bool, err error) {
	event, err := windows.WaitForSingleObject(windows.Handle(t.in.Fd()), 100)
	return event == windows.WAIT_OBJECT_0, err
}
