// Package shell starts POSIX shells over a transport and frames what they say.
// All quoting happens here.
package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed common.sh
var commonSource string

// Common fixes PATH and the locale, and defines section.
var Common = Library(commonSource)

// maxNoise bounds what an rc file may print before our shell starts.
const maxNoise = 1 << 20

// ErrLost means that a shell ended, or its link did, before it had answered.
var ErrLost = errors.New("the connection was lost")

// Shell is an sh that evaluates what it is sent. It reads no further than the
// line that it runs, so the rest of its input can belong to a command.
type Shell struct {
	transport.Channel

	tag  string // public: it stands in the process's arguments and identifies it
	mark string // private: it frames output, so no output may hold it
}

// Open starts a shell and sends it script, without waiting for any answer.
func Open(ctx context.Context, conn transport.Conn, script string) (*Shell, error) {
	tag := "dshremote-" + rand.Text()
	// bash, dash, zsh, fish and tcsh all read this line alike. A cut line has no
	// newline, which fails the read, so that half a command never runs.
	line := fmt.Sprintf(`exec /bin/sh -c 'nl=${IFS#??}; echo "$0"; echo "$0" >&2; `+
		`while IFS= read -r line; do eval "$line"; done' %s`, tag)
	channel, err := conn.Start(ctx, line)
	if err != nil {
		return nil, err
	}
	s := &Shell{Channel: channel, tag: tag, mark: "\x1e" + rand.Text()}
	// A shell that is gone already shows in its output, with the reason.
	_ = s.Eval(s.defineMark() + script)
	return s, nil
}

func (s *Shell) defineMark() string {
	return "unset mark; mark=" + Quote(s.mark) + "\n"
}

// Eval sends a script.
func (s *Shell) Eval(script string) error {
	_, err := io.WriteString(s.Stdin(), oneLine(script))
	return err
}

// Sections waits until the shell has started, drops what rc files printed on
// stream before that, and returns the rest.
func (s *Shell) Sections(stream io.Reader) (*Sections, error) {
	sections := newSections(stream, s.tag)
	noise := &cappedBuffer{limit: maxNoise}
	if _, err := sections.Next(noise); err != nil {
		return nil, &StartError{Output: lastLine(noise.Bytes()), Cause: err}
	}
	sections.SetMark(s.mark)
	return sections, nil
}

// StartError reports a login shell that did not start sh.
type StartError struct {
	Output string // the last that it said
	Cause  error
}

func (e *StartError) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("the account's shell did not start sh (%v): check that it has a shell, and that its rc files neither exit nor exec", e.Cause)
	}
	return fmt.Sprintf("the account's shell did not start sh, and said %q: check that it has a shell, and that its rc files neither exit nor exec", e.Output)
}

func (e *StartError) Unwrap() error { return e.Cause }

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	output = output[bytes.LastIndexByte(output, '\n')+1:]
	return strings.ToValidUTF8(string(output[:min(len(output), 300)]), "?")
}
