//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"
)

func (*Console) obeyEscapes() (restore func()) { return func() {} }

func resizeHints() (hints <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	return signals, func() { signal.Stop(signals) }
}

// Read returns the keys that are typed.
func (*Console) Read(keys []byte) (int, error) { return os.Stdin.Read(keys) }
