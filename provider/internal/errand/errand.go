// Package errand runs a script of ours whose input or output is too long to hold
// up the resident shell: on a channel of its own, where the machine allows one.
package errand

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed errand.sh
var source string

var library = shell.Library(source)

// Errand is one call of a shell function, which may use those of look.sh.
type Errand struct {
	Library string
	Command string // from shell.Command

	// Input and Output may be nil. Input's end can also be a cut, so the function must check what it got.
	Input  func(io.Writer) error
	Output io.Writer
}

// Failure means that the function ran and failed.
type Failure struct{ Remarks string }

func (f *Failure) Error() string {
	first, _, _ := strings.Cut(strings.TrimSpace(f.Remarks), "\n")
	return cmp.Or(first[:min(len(first), 1000)], "it failed without saying why")
}

// Runner reaches one machine. Its methods return what the function said on stderr.
type Runner struct {
	Opener   *shell.Opener
	Resident shell.Caller
}

// Run prefers a channel.
func (r Runner) Run(ctx context.Context, e Errand) (string, error) {
	remarks, err := r.OnChannel(ctx, e)
	if errors.Is(err, transport.ErrBusy) {
		return r.OnResident(ctx, e)
	}
	return remarks, err
}

// OnResident saves opening a channel, but holds input and output in memory.
func (r Runner) OnResident(ctx context.Context, e Errand) (string, error) {
	script := "(\n" + library + e.Library + "attempt " + e.Command + ")"
	if e.Input != nil {
		var input bytes.Buffer
		if err := e.Input(&input); err != nil {
			return "", err
		}
		script = "{\n" + shell.Print(input.Bytes()) + "} 2>/dev/null | " + script
	}
	reply, err := r.Resident.Call(ctx, script)
	if err == nil && e.Output != nil {
		_, err = e.Output.Write(reply[0].Data)
	}
	if err != nil {
		return "", err
	}
	return outcome(reply)
}

// OnChannel streams. It gives transport.ErrBusy before it has used input or output.
func (r Runner) OnChannel(ctx context.Context, e Errand) (string, error) {
	s, err := r.Opener.OpenWith(ctx, files.LookLibrary+library+e.Library)
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	context.AfterFunc(ctx, func() { _ = s.Close() })
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop(nil)

	helpers.Go(func() { _, _ = io.Copy(io.Discard, s.Stderr()) })
	helpers.Go(func() {
		// A shell that is gone already shows in its output.
		_ = s.Eval("attempt " + e.Command + "section end; exit\n")
		if e.Input != nil {
			// When the far side stops reading, its answer has the reason.
			if err := e.Input(farSide{s.Stdin()}); err != nil && !errors.Is(err, errUnread) {
				stop(err)
			}
		}
		_ = s.Stdin().Close()
	})

	reply, err := receive(s, cmp.Or(e.Output, io.Discard))
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return "", err
	}
	return outcome(reply)
}

func receive(s *shell.Shell, output io.Writer) (shell.Reply, error) {
	sections, err := s.Output()
	if err != nil {
		return nil, err
	}
	name, err := sections.Next(output)
	if err != nil {
		return nil, err
	}
	reply, err := sections.Reply()
	if err == nil {
		reply[0].Name = name
	}
	return reply, err
}

func outcome(reply shell.Reply) (string, error) {
	remarks := reply.Line("remarks")
	if !reply.Has("succeeded") {
		return "", &Failure{remarks}
	}
	return remarks, nil
}

var errUnread = errors.New("the machine stopped reading")

type farSide struct{ stdin io.Writer }

func (f farSide) Write(data []byte) (int, error) {
	count, err := f.stdin.Write(data)
	if err != nil {
		err = errUnread
	}
	return count, err
}
