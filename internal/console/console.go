// Package console lends the terminal on stdin and stdout to a program elsewhere.
package console

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"
)

// Console is the terminal that a person has started us on.
type Console struct{ in, out int }

// Open fails unless both stdin and stdout are a terminal.
func Open() (*Console, error) {
	c := &Console{int(os.Stdin.Fd()), int(os.Stdout.Fd())}
	if !term.IsTerminal(c.in) || !term.IsTerminal(c.out) {
		return nil, errors.New("stdin or stdout is no terminal")
	}
	return c, nil
}

// Raw passes every key on as it is typed, Ctrl-C too, until restore is called.
func (c *Console) Raw() (restore func(), err error) {
	before, err := term.MakeRaw(c.in)
	if err != nil {
		return nil, err
	}
	restoreOutput := c.obeyEscapes()
	return func() {
		restoreOutput()
		_ = term.Restore(c.in, before)
	}, nil
}

// Size is 24 by 80 for a terminal that does not know its own.
func (c *Console) Size() (rows, columns int) {
	columns, rows, err := term.GetSize(c.out)
	if err != nil || rows < 1 || columns < 1 {
		return 24, 80
	}
	return rows, columns
}

// Resized tells of each change of size, and is closed when ctx ends.
func (c *Console) Resized(ctx context.Context) <-chan struct{} {
	resized := make(chan struct{}, 1)
	hints, stop := resizeHints()
	rows, columns := c.Size()
	go func() {
		defer close(resized)
		defer stop()
		for {
			select {
			case <-hints:
			case <-ctx.Done():
				return
			}
			if newRows, newColumns := c.Size(); newRows != rows || newColumns != columns {
				rows, columns = newRows, newColumns
				select {
				case resized <- struct{}{}:
				default:
				}
			}
		}
	}()
	return resized
}
