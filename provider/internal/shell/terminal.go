package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/dshremote/dshremote/provider/transport"
)

// ErrNoTerminal means that the machine ran our line without the terminal that we asked for.
var ErrNoTerminal = errors.New("its SSH server grants this login no terminal: check PermitTTY in sshd_config, " +
	"and `restrict` or `no-pty` in authorized_keys")

// Terminals returns the transport's own, unless it has none or an rc file would take them over.
func (o *Opener) Terminals() (transport.Terminals, bool) {
	terminals, offered := o.Conn.(transport.Terminals)
	return terminals, offered && !o.typed.Load()
}

// OnTerminal is an sh that leads a terminal's session and runs one script.
type OnTerminal struct {
	transport.Channel
	Output *Sections
	Mark   string
}

// OpenOnTerminal starts one. Its script arrives on the terminal in raw mode, and
// finds the usual settings in $modes. ctx bounds only the start.
func OpenOnTerminal(ctx context.Context, terminals transport.Terminals, script string) (*OnTerminal, error) {
	tag := NewTag()
	// It reads no second line: a confined command can type on its own terminal.
	line := fmt.Sprintf(`exec /bin/sh -c 'nl=${IFS#??}; test -t 0 || exec echo "$0none"; `+
		`modes=$(command -p stty -g) && command -p stty raw -echo -iexten && echo "$0" && IFS= read -r line && eval "$line"' %s`, tag)
	channel, err := terminals.StartOnTerminal(ctx, line)
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, channel.Stderr()) }()
	t := &OnTerminal{Channel: channel, Output: NewSections(channel.Stdout(), tag), Mark: "\x1e" + rand.Text()}
	if err := t.awaitStart(ctx); err != nil {
		_ = t.Close()
		return nil, err
	}
	t.Output.SetMark(t.Mark)
	// A shell that is gone already shows in its output.
	_, _ = io.WriteString(t.Stdin(), OneLine("unset mark; mark="+Quote(t.Mark)+"\n"+Common+script))
	return t, nil
}

func (t *OnTerminal) awaitStart(ctx context.Context) error {
	waiting, cancel := context.WithTimeoutCause(ctx, StartPatience, errSilent)
	defer cancel()
	defer context.AfterFunc(waiting, func() { _ = t.Close() })()

	noise := &cappedBuffer{limit: maxNoise}
	name, err := t.Output.Next(noise)
	switch {
	case waiting.Err() != nil:
		return context.Cause(waiting)
	case err != nil:
		return &StartError{Output: lastLine(bytes.ReplaceAll(noise.Bytes(), []byte("\r"), nil)), Cause: err}
	case name != "":
		return ErrNoTerminal
	}
	return nil
}
