package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

// TerminalEnded is the code for steering a terminal whose command has ended.
const TerminalEnded Code = "TERMINAL_ENDED"

// A terminal's size has 16 bits each way.
const maxTerminalSide = 1<<16 - 1

var terminalSignals = []string{"SIGINT", "SIGTERM", "SIGKILL", "SIGTSTP", "SIGHUP"}

// Size is a terminal's, in characters.
type Size = jobs.Size

// Foreground is the process group that has a terminal. The zero value means none.
type Foreground = jobs.Foreground

// Terminal is a command on a pseudo-terminal. Its methods are safe for concurrent use.
type Terminal struct {
	host    *host
	command Command
	session *jobs.Terminal
	closing sync.Once
}

// OpenTerminal starts a command on a terminal of that size, and returns once it runs.
// With no Argv, it is the account's login shell. Stdout gets all output, and Env
// should name a TERM; Stdin, Stderr and Abandon are not used.
//
// ctx bounds only the start. The caller must close the result. Unlike a command,
// a terminal ends with its connection.
func (s *Subprocess) OpenTerminal(ctx context.Context, command Command, size Size) (*Terminal, error) {
	h := s.providers.host(command.Dir.Machine)
	if len(command.Argv) == 0 {
		on, err := h.session(ctx)
		if err != nil {
			return nil, err
		}
		command.Argv = []string{cmp.Or(on.facts.Shell, "/bin/sh"), "-l"}
	}
	if err := cmp.Or(command.validate(), checkSize(size)); err != nil {
		return nil, err
	}
	t := &Terminal{host: h, command: command}
	err := t.open(ctx, size, false)
	tries := persistence{wait: h.reconnectWait(ctx)}
	for errors.Is(err, jobs.ErrNotStarted) && ctx.Err() == nil && tries.again(errors.Is(err, shell.ErrLost)) {
		err = t.open(ctx, size, true)
	}
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	return t, nil
}

func checkSize(size Size) error {
	if min(size.Rows, size.Columns) < 1 || max(size.Rows, size.Columns) > maxTerminalSide {
		return errorf(BadInput, "a terminal cannot have %d rows and %d columns: give 1 to %d of each", size.Rows, size.Columns, maxTerminalSide)
	}
	return nil
}

// open makes one attempt.
func (t *Terminal) open(ctx context.Context, size Size, afresh bool) error {
	h := t.host
	on, err := h.linkForJob(ctx, afresh)
	if err != nil {
		return err
	}
	spec, err := h.specOf(ctx, on, t.command)
	if err != nil {
		return h.notStarted(ctx, on, err)
	}
	spec.Environment += describeTerminal(cmp.Or(t.command.Env["TERM"], "dumb"))

	t.session = jobs.NewTerminal(spec, h.folder, pinned{h, on})
	err = transport.ErrBusy
	if terminals, offered := on.opener.Terminals(); offered {
		err = t.session.Start(ctx, terminals, size)
	}
	if errors.Is(err, transport.ErrBusy) {
		err = t.make(ctx, on, spec.Setsid, size)
	}
	if err == nil {
		return nil
	}
	h.providers.inBackground(t.session.Release)
	if _, beforeTheCommand := errors.AsType[*shell.StartError](err); beforeTheCommand || on.lost() && !errors.Is(err, jobs.ErrTerminalLost) {
		return h.notStarted(ctx, on, err)
	}
	return err
}

// describeTerminal is a script that sets TERM, since the channel starts with its own.
// A person's keyboard and screen speak UTF-8, which a machine without a locale would garble.
// macOS has no C.UTF-8, and only it and the BSDs have that file.
func describeTerminal(kind string) string {
	script := shell.Command("export", "TERM="+kind)
	if kind == "dumb" {
		return script
	}
	return script + `[ -n "$LANG$LC_ALL$LC_CTYPE" ] || if [ -e /usr/share/locale/en_US.UTF-8/LC_CTYPE ]; then export LANG=en_US.UTF-8; else export LANG=C.UTF-8; fi` + "\n"
}

// make has a job make the terminal, where the transport has none or no channel for one.
func (t *Terminal) make(ctx context.Context, on *link, setsid string, size Size) error {
	h := t.host
	waiting, err := on.takeShell(ctx)
	if err != nil {
		return err
	}
	failure := make(chan error, 1)
	terminals := jobs.MadeTerminals{Setsid: setsid, Run: func(spec jobs.Spec, done func()) {
		running, stop := context.WithCancel(h.providers.open)
		go func() {
			select {
			case <-on.conn.Done():
				stop()
			case <-running.Done():
			}
			done()
		}()
		go func() {
			defer stop()
			job := jobs.New(spec, h.folder, pinned{h, on})
			_, err := job.Run(running, waiting)
			failure <- err
			h.providers.inBackground(job.Release)
		}()
	}}
	err = t.session.Start(ctx, terminals, size)
	if start, failed := errors.AsType[*shell.StartError](err); failed {
		select {
		case cause := <-failure:
			return cmp.Or(cause, fmt.Errorf("this connection has no terminal to give, and perl could not make one there (%q): "+
				"install perl, or over SSH allow a second session or connection", start.Output))
		default:
		}
	}
	return err
}

func (t *Terminal) explain(ctx context.Context, err error) error {
	switch refused, isRefused := errors.AsType[*jobs.RefusedError](err); {
	case isRefused:
		return t.host.refusal(t.command, refused)
	case errors.Is(err, jobs.ErrTerminalLost):
		return errorf(UnknownOutcome, "%s: %w", t.host.label(), err)
	case errors.Is(err, jobs.ErrTerminalEnded):
		return errorf(TerminalEnded, "%w", err)
	case errors.Is(err, jobs.ErrKillsShell):
		return errorf(BadInput, "%w", err)
	}
	return t.host.unavailable(ctx, t.host.suspectRoom(err))
}

// Write types on the terminal. It may wait while the command does not read.
func (t *Terminal) Write(data []byte) (int, error) {
	count, err := t.session.Write(data)
	return count, t.explain(context.Background(), err)
}

// Resize returns once the terminal has the size, of which its foreground is told.
func (t *Terminal) Resize(ctx context.Context, size Size) error {
	if err := checkSize(size); err != nil {
		return err
	}
	return t.explain(ctx, t.session.Resize(ctx, size))
}

// Foreground tells who has the terminal. It is cheap to call often.
func (t *Terminal) Foreground(ctx context.Context) (Foreground, error) {
	foreground, err := t.session.Foreground(ctx)
	return foreground, t.explain(ctx, err)
}

// Signal sends SIGINT, SIGTERM, SIGKILL, SIGTSTP or SIGHUP to the foreground, and
// returns that group. SIGKILL is refused for the terminal's own command.
func (t *Terminal) Signal(ctx context.Context, signal string) (int, error) {
	if !slices.Contains(terminalSignals, signal) {
		return 0, errorf(BadInput, "%q is no signal for a terminal: use one of %s", signal, strings.Join(terminalSignals, ", "))
	}
	group, err := t.session.Signal(ctx, strings.TrimPrefix(signal, "SIG"))
	return group, t.explain(ctx, err)
}

// Wait returns how the command ended, after its last output. One that Close
// stopped has ended by SIGHUP.
func (t *Terminal) Wait() (Exit, error) {
	result, err := t.session.Wait()
	return Exit{Code: result.Code, Signal: result.Signal}, t.explain(context.Background(), err)
}

// Close ends the command and every process that it started, and returns once they
// are gone. After a lost connection it does not wait: the machine ends them by itself.
func (t *Terminal) Close() {
	t.closing.Do(func() {
		t.session.End(t.host.providers.open)
		t.host.providers.inBackground(t.session.Release)
	})
}
