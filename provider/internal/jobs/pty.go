package jobs

import (
	"bytes"
	"context"
	_ "embed"
	"io"

	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed pty.pl
var ptySource string

// MadeTerminals are terminals for a transport that has none to give: a job makes
// each on the machine, and carries its bytes.
type MadeTerminals struct {
	Setsid string

	// Run runs a job in the background. It calls done when that ends, or its link does.
	Run func(spec Spec, done func())
}

// StartOnTerminal implements transport.Terminals.
func (m MadeTerminals) StartOnTerminal(_ context.Context, line string) (transport.Channel, error) {
	input, stdin := io.Pipe()
	stdout, output := io.Pipe()
	m.Run(Spec{
		Dir: "/", Program: "/usr/bin/env", Argv: []string{"/usr/bin/env", "perl", "-e", shell.Library(ptySource), "--", line},
		Setsid: m.Setsid, Stdin: input, Stdout: output, Stderr: output, Grace: tick,
	}, func() {
		_ = input.Close()
		_ = output.Close()
	})
	return madeTerminal{stdin, stdout}, nil
}

type madeTerminal struct {
	stdin  io.WriteCloser
	stdout io.ReadCloser
}

func (t madeTerminal) Stdin() io.WriteCloser { return t.stdin }
func (t madeTerminal) Stdout() io.Reader     { return t.stdout }
func (madeTerminal) Stderr() io.Reader       { return bytes.NewReader(nil) }

func (t madeTerminal) Close() error {
	_ = t.stdin.Close()
	return t.stdout.Close()
}
