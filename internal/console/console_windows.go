package console

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// obeyEscapes has the console read escape sequences as other terminals do.
func (c *Console) obeyEscapes() (restore func()) {
	out := windows.Handle(c.out)
	var mode uint32
	if windows.GetConsoleMode(out, &mode) != nil {
		return func() {}
	}
	_ = windows.SetConsoleMode(out, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING|windows.DISABLE_NEWLINE_AUTO_RETURN)
	return func() { _ = windows.SetConsoleMode(out, mode) }
}

// resizeHints ticks, because Windows has no signal for it.
func resizeHints() (hints <-chan time.Time, stop func()) {
	ticker := time.NewTicker(200 * time.Millisecond)
	return ticker.C, ticker.Stop
}

// Read returns the keys that are typed. Go takes Ctrl-Z for the end of input.
func (*Console) Read(keys []byte) (int, error) {
	count, err := os.Stdin.Read(keys)
	if errors.Is(err, io.EOF) {
		return copy(keys, "\x1a"), nil
	}
	return count, err
}
