package jobs

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

var (
	//go:embed terminal.sh
	terminalSource string
	//go:embed keeper.sh
	keeperSource string
	//go:embed foreground.sh
	foregroundSource string

	// TerminalLibrary is for the resident shell, after ControlLibrary.
	TerminalLibrary = shell.Library(foregroundSource + keeperSource)
)

var (
	// ErrTerminalEnded means that a terminal's command has ended.
	ErrTerminalEnded = errors.New("terminal process has exited")

	// ErrTerminalLost means that a terminal ended without saying how its command did.
	ErrTerminalLost = errors.New("the terminal's connection was lost, which ends all that ran in it: check what its last command did, and open another")
)

// launchPart fits in a variable, which Linux limits to 128 KiB.
const launchPart = 64 << 10

// Size is a terminal's, in characters.
type Size struct {
	Rows    int `json:"rows"`
	Columns int `json:"cols"`
}

func (s Size) words() []string { return []string{strconv.Itoa(s.Rows), strconv.Itoa(s.Columns)} }

// Terminal is a job on a terminal. It has no spool, and ends with its channel.
// Its methods are safe for concurrent use.
type Terminal struct {
	job   *Job
	shell *shell.OnTerminal
	sink  io.Writer

	started chan struct{}
	ended   <-chan struct{} // result and err are set before it is closed
	result  Result
	err     error

	gone bool // set by End

	typing sync.Mutex
	watch  watch
}

// NewTerminal prepares one for spec, whose Stdout gets all output. The caller must
// End it if it has started, and Release it in any case.
func NewTerminal(spec Spec, folder *Folder, machine Machine) *Terminal {
	t := &Terminal{job: New(spec, folder, machine), sink: spec.Stdout, started: make(chan struct{})}
	t.ended = t.job.running.Done()
	if t.sink == nil {
		t.sink = io.Discard
	}
	return t
}

// Start returns once the command runs. ctx bounds only that. It may be repeated after transport.ErrBusy.
func (t *Terminal) Start(ctx context.Context, terminals transport.Terminals, size Size) error {
	var err error
	if t.shell, err = shell.OpenOnTerminal(ctx, terminals, t.leadership(size)); err != nil {
		return err
	}
	go t.follow()

	select {
	case <-t.started:
		return nil
	case <-t.ended:
		if isClosed(t.started) {
			return nil
		}
		err = t.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	_ = t.shell.Close()
	<-t.ended
	return err
}

// leadership is the script that runs the command.
func (t *Terminal) leadership(size Size) string {
	dir, spec := t.job.dir, t.job.spec
	keeper := shell.Common + shell.Library(stopSource+keeperSource)
	args := append([]string{dir, exactSeconds(spec.Grace)}, size.words()...)
	for part := range slices.Chunk([]byte(spec.launch()), launchPart) {
		args = append(args, string(part))
	}
	return SupervisorLibrary + shell.Library(terminalSource) + settings(spec.Setsid) +
		"unset keeper; keeper=" + shell.Quote(keeper) + "\n" + shell.Command("lead_terminal", args...)
}

// follow passes the output on. Our records stand between the command's own bytes.
func (t *Terminal) follow() {
	defer t.job.end()
	for {
		record, err := t.shell.Output.Next(writerFunc(t.show))
		switch kind, detail, _ := strings.Cut(strings.TrimRight(record, "\r"), " "); {
		case t.job.stopped.Err() != nil && err != nil:
			t.result = Result{Code: 128 + 1, Signal: "SIGHUP"}
		case errors.Is(err, shell.ErrLost):
			t.err = ErrTerminalLost
		case err != nil:
			t.err = err
		case kind == "unclaimed":
			t.err = ErrNotStarted
		case kind == "exit" || kind == "signal" || kind == "refused":
			t.result, t.err = parseStatus(kind + " " + detail)
			if t.err == nil && !isClosed(t.started) {
				close(t.started)
			}
		case kind == "started" && !isClosed(t.started):
			close(t.started)
			continue
		default:
			t.watch.reached(kind)
			continue
		}
		return
	}
}

func (t *Terminal) show(data []byte) (int, error) {
	if !isClosed(t.started) {
		return len(data), nil
	}
	t.watch.noteOutput()
	return t.sink.Write(data)
}

// Write types on the terminal.
func (t *Terminal) Write(data []byte) (int, error) {
	t.typing.Lock()
	defer t.typing.Unlock()
	if isClosed(t.ended) {
		return 0, ErrTerminalEnded
	}
	t.watch.noteInput()
	defer t.watch.noteInput()
	count, err := t.shell.Stdin().Write(data)
	if err != nil {
		return count, ErrTerminalEnded
	}
	return count, nil
}

// Resize returns once the terminal has the size.
func (t *Terminal) Resize(ctx context.Context, size Size) error {
	reply, err := t.steer(ctx, "resize_terminal", size.words()...)
	if err == nil && !reply.Has("resized") {
		return ErrTerminalEnded
	}
	return err
}

// steer calls a function of foreground.sh once. A terminal that has ended gives an empty reply.
func (t *Terminal) steer(ctx context.Context, function string, args ...string) (shell.Reply, error) {
	if isClosed(t.ended) {
		return nil, nil
	}
	var reply shell.Reply
	resident, err := t.job.machine.Await(t.job.running)
	if err == nil {
		reply, err = resident.Call(ctx, shell.Command(function, append([]string{t.job.dir}, args...)...))
	}
	if err != nil && isClosed(t.ended) {
		return nil, nil
	}
	return reply, err
}

// Wait returns after the last output. One that End stopped has ended by SIGHUP.
func (t *Terminal) Wait() (Result, error) {
	<-t.ended
	return t.result, t.err
}

// End ends every process of the session and their descendants, and returns once
// they are gone, or soon if the machine is out of reach. The hang-up then does it there.
func (t *Terminal) End(ctx context.Context) {
	// Last, so that those who left the session are found while they have their parents.
	defer t.shell.Close()
	if isClosed(t.ended) && errors.Is(t.err, ErrTerminalLost) {
		return
	}
	t.job.markStopped()
	ctx, cancel := context.WithTimeout(ctx, t.job.spec.Grace+killPatience)
	defer cancel()
	// With no wait for a link, since it was the terminal's too.
	now, stop := context.WithCancel(ctx)
	stop()
	t.gone = t.sweep(ctx, func(context.Context) (shell.Caller, error) {
		resident, err := t.job.machine.Reach(now)
		if err != nil {
			return nil, FinalError{err}
		}
		return resident, nil
	}) == nil
}

func (t *Terminal) sweep(ctx context.Context, reach reacher) error {
	j := t.job
	ask := func(ctx context.Context, script string) (shell.Reply, error) { return j.insist(ctx, reach, script) }
	if _, err := ask(ctx, shell.Command("note_terminal", j.dir)+stopScript(j.dir, j.spec.Grace)); err != nil {
		return err
	}
	return awaitEnd(ctx, j.dir, j.spec.Grace+killPatience, ask)
}

// Release frees the terminal's folder, after it has done what End could not: a
// link that fell silent hangs nothing up. It may take long, and makes no connection.
func (t *Terminal) Release(ctx context.Context) {
	if t.shell == nil || t.gone || t.sweep(ctx, t.job.machine.Await) == nil {
		t.job.Release(ctx)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
