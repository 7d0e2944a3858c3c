package prompt

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

var getConsoleWindow = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleWindow")

func openTerminal() (terminal, error) {
	// A process that was started hidden has a console too, at which no one could answer.
	if window, _, _ := getConsoleWindow.Call(); window == 0 {
		return terminal{}, errors.New("the console has no window")
	}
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
