package prompt

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

var errCancelled = errors.New("the question was cancelled")

// terminal is the controlling terminal, whatever stdin and stdout are.
type terminal struct{ in, out *os.File }

func (t terminal) close() {
	_ = t.in.Close()
	_ = t.out.Close()
}

// ask reads in raw mode, where Ctrl-C is a key that cancels the question and
// not a signal that would leave the terminal with its echo off.
func (t terminal) ask(ctx context.Context, text string, echo bool) (string, error) {
	restore, err := t.makeRaw()
	if err != nil {
		return "", err
	}
	defer restore()

	lastLine := strings.LastIndex(text, "\n") + 1
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{t.reader(ctx), t.out}, text[lastLine:])
	if _, err := io.WriteString(editor, text[:lastLine]); err != nil {
		return "", err
	}
	var typed string
	if echo {
		typed, err = editor.ReadLine()
	} else {
		typed, err = editor.ReadPassword(text[lastLine:])
	}
	if err != nil {
		_, _ = io.WriteString(t.out, "\r\n")
		return "", errCancelled
	}
	return typed, nil
}

func (t terminal) makeRaw() (restore func(), err error) {
	fd := int(t.in.Fd())
	state, err := term.MakeRaw(fd)
	return func() { _ = term.Restore(fd, state) }, err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// reader takes one byte at a time, leaving what was typed ahead for the next
// question, and only when one is there, so that ctx can end the wait.
func (t terminal) reader(ctx context.Context) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		for ctx.Err() == nil {
			if ready, err := t.waitBriefly(); err != nil {
				return 0, err
			} else if ready {
				return t.in.Read(p[:1])
			}
		}
		return 0, ctx.Err()
	})
}
