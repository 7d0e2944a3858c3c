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
	"sync"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed common.sh
var commonSource string

// Common fixes PATH and the locale, and defines section.
var Common = Library(commonSource)

// StartPatience is how long the rc files of a channel may take.
const StartPatience = 15 * time.Second

// maxNoise bounds what an rc file may print before our shell starts.
const maxNoise = 1 << 20

// ErrLost means that a shell ended, or its link did, before it had answered.
var ErrLost = errors.New("the connection was lost")

// errReplaced means that an rc file has started another shell, which reads our input.
var errReplaced = errors.New("an rc file starts another shell in place of our command, and that one does not run its input " +
	"as it comes: guard the `exec` line in ~/.bashrc, ~/.zshenv or the like, so that only interactive shells run it")

// Replaced reports whether err is an rc file's doing, which the next Open gets around if it can.
func Replaced(err error) bool { return errors.Is(err, errReplaced) }

// Opener starts shells on one connection.
type Opener struct {
	Conn transport.Conn

	// typed is set once an rc file is known to exec another shell. That drops our
	// command, so we type it on the shell's input instead, at a round trip's cost.
	typed atomic.Bool
}

// Shell is an sh that evaluates what it is sent. It reads no further than the
// line that it runs, so the rest of its input can belong to a command.
type Shell struct {
	transport.Channel

	// Output and Errors wait until the shell has started, drop what rc files
	// printed before that, and return the rest of stdout and of stderr.
	Output, Errors func() (*Sections, error)

	// Primed is what Prime was told, or "".
	Primed  string
	priming sync.WaitGroup

	tag  string // public: it stands in the process's arguments and identifies it
	mark string // private: it frames output, so no output may hold it

	heard atomic.Int64 // bytes of Output
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	r.count.Add(int64(count))
	return count, err
}

// NewTag returns a word by which a process of ours can be told in a process list.
func NewTag() string { return "dshremote-" + rand.Text() }

// Open starts a shell and sends it script, usually without waiting for any answer.
func (o *Opener) Open(ctx context.Context, script string) (*Shell, error) {
	return o.open(ctx, script, func() {})
}

// open calls opened once it has its channel, a round trip before that takes the script.
func (o *Opener) open(ctx context.Context, script string, opened func()) (*Shell, error) {
	s := &Shell{tag: NewTag(), mark: "\x1e" + rand.Text()}
	// bash, dash, zsh, fish and tcsh all read these lines alike. A cut line has no
	// newline, which fails the read, so that half a command never runs.
	line := fmt.Sprintf(`exec /bin/sh -c 'nl=${IFS#??}; echo "$0"; echo "$0" >&2; `+
		`while IFS= read -r line; do case $line in eval*) eval "$line" ;; esac; done' %s`, s.tag)
	// Our shell passes over this line. Any other shell that gets it says so, and ends.
	first := fmt.Sprintf("exec /bin/sh -c 'echo $0replaced' %s\n", s.tag)

	var err error
	if s.Channel, err = o.Conn.Start(ctx, line); err != nil {
		return nil, err
	}
	opened()
	s.Output = sync.OnceValues(func() (*Sections, error) { return s.skipNoise(countingReader{s.Stdout(), &s.heard}, o) })
	s.Errors = sync.OnceValues(func() (*Sections, error) { return s.skipNoise(s.Stderr(), o) })
	if o.typed.Load() {
		waiting, cancel := context.WithTimeout(ctx, StartPatience)
		defer cancel()
		defer context.AfterFunc(waiting, func() { _ = s.Close() })()
		_, _ = io.WriteString(s.Stdin(), line+"\n")
		// Wait, because that shell may read ahead.
		if _, err := s.Output(); err != nil {
			_ = s.Close()
			return nil, errReplaced
		}
	}
	// A shell that is gone already shows in its output, with the reason.
	_, _ = io.WriteString(s.Stdin(), first+OneLine(s.defineMark()+script))
	return s, nil
}

func (s *Shell) defineMark() string {
	return "unset mark; mark=" + Quote(s.mark) + "\n"
}

// Prime sends a script in the background, and notes what it makes for whoever takes the shell.
func (s *Shell) Prime(note, script string) {
	s.Primed = note
	s.priming.Go(func() { _, _ = io.WriteString(s.Stdin(), OneLine(script)) })
}

// Eval sends scripts in one write, each as a line.
func (s *Shell) Eval(scripts ...string) error {
	var lines strings.Builder
	for _, script := range scripts {
		lines.WriteString(OneLine(script))
	}
	s.priming.Wait()
	_, err := io.WriteString(s.Stdin(), lines.String())
	return err
}

func (s *Shell) skipNoise(stream io.Reader, opener *Opener) (*Sections, error) {
	sections := NewSections(stream, s.tag)
	noise := &cappedBuffer{limit: maxNoise}
	switch name, err := sections.Next(noise); {
	case err != nil:
		// cmd.exe and PowerShell quote the word that they do not know, in any language.
		return nil, &StartError{Output: lastLine(noise.Bytes()), Windows: bytes.Contains(noise.Bytes(), []byte("'exec'")), Cause: err}
	case name != "":
		opener.typed.Store(true)
		return nil, errReplaced
	}
	sections.SetMark(s.mark)
	return sections, nil
}

// StartError reports a login shell that did not start sh.
type StartError struct {
	Output  string // the last that it said
	Windows bool
	Cause   error
}

func (e *StartError) Error() string {
	if e.Windows {
		return "its shell is a Windows one, and dshremote needs a POSIX sh: run an SSH server inside WSL there, and add that"
	}
	if e.Output == "" {
		return fmt.Sprintf("the account's shell did not start sh (%v): check that it has a shell, and that its rc files do not exit, exec or read input", e.Cause)
	}
	return fmt.Sprintf("the account's shell did not start sh, and said %q: check that it has a shell, and that its rc files do not exit, exec or read input", e.Output)
}

func (e *StartError) Unwrap() error { return e.Cause }

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	output = output[bytes.LastIndexByte(output, '\n')+1:]
	return strings.ToValidUTF8(string(output[:min(len(output), 300)]), "?")
}
