// Package jobs runs commands on a machine. A job is claimed once, in a private
// folder, under a small sh supervisor that owns its output and status. Its own
// channel streams them; if that is lost, the resident shell attaches by offset.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const tick = 50 * time.Millisecond

var (
	// ErrNotStarted means that the job has not run and never will.
	ErrNotStarted = errors.New("the command could not be handed to the machine, and did not run")

	// ErrUnknownOutcome means that the job may have run, in part or whole.
	ErrUnknownOutcome = errors.New("the command's outcome is unknown, and it was not run again: check what it did before repeating it")
)

// RefusedError reports a command that could not start.
type RefusedError struct {
	Folder bool   // the working folder is the cause, not the program
	Code   string // such as ENOENT
}

func (e *RefusedError) Error() string { return "the command did not start: " + e.Code }

// Spec is a command, ready to run.
type Spec struct {
	Dir         string
	Argv        []string // with any sandbox around it
	Program     string   // the program inside that, to be found on SearchPath
	SearchPath  string
	Environment string // a script that sets it
	Setsid      string // setsid, with any flags, or else perl

	Stdin          io.Reader // nil for none
	Stdout, Stderr io.Writer

	// Grace is the time from TERM to KILL, and how long output is awaited from
	// processes that the command leaves behind.
	Grace time.Duration

	// Abandon leaves such processes to themselves. Otherwise they end with the client.
	Abandon bool

	Trailer string // a script to run after the command, in the same round trip; it may be left out if there is Stdin
}

// Result is how a job ended.
type Result struct {
	Code      int    // as a shell gives it
	Signal    string // such as "SIGTERM", if that ended it
	Lingering bool   // some of its processes may be left
	Trailer   shell.Reply
}

// Job is one attempt to run a command.
type Job struct {
	spec    Spec
	folder  *Folder
	dir     string
	machine Machine

	stdout, stderr *output
	fed            chan struct{} // told when a job without a channel has had input
	lingering      bool          // set by Run

	running, stopped context.Context // end when the outcome is settled, and at Stop
	end, markStopped context.CancelFunc
	stopOnce         sync.Once
	stopSent         chan struct{}
	overdue          chan struct{} // closed if the job ignores being killed
}

// New prepares a job. The caller must Run it, and then Release it.
func New(spec Spec, folder *Folder, machine Machine) *Job {
	j := &Job{
		spec: spec, folder: folder, dir: folder.newJobDir(), machine: machine,
		overdue: make(chan struct{}), stopSent: make(chan struct{}), fed: make(chan struct{}, 1),
	}
	j.running, j.end = context.WithCancel(context.Background())
	j.stopped, j.markStopped = context.WithCancel(context.Background())
	j.stdout = newOutput(j, "out", spec.Stdout)
	j.stderr = newOutput(j, "err", spec.Stderr)
	j.spec.Stdout, j.spec.Stderr = nil, nil
	folder.jobs.Add(1)
	return j
}

// Run runs the job on s, which it closes, or with nil through the resident shell.
// It returns after the last output, and waits out a lost link for as long as the lease.
// Cancelling ctx stops the whole process tree; Run still reports how it ended, if
// it can learn that soon. A writer that fails stops it too.
func (j *Job) Run(ctx context.Context, s *shell.Shell) (Result, error) {
	if s != nil && s.Primed != "" {
		if path.Dir(s.Primed) != path.Dir(j.dir) {
			// Its supervisor waits in a folder that we have given up.
			_ = s.Close()
			j.end()
			return Result{}, ErrNotStarted
		}
		j.dir = s.Primed
	}
	stopping := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() { j.Stop(); close(stopping) })

	var seen streamed
	if s != nil {
		seen = j.stream(s)
	}
	result, err := seen.result, seen.err
	if !seen.complete {
		result, err = j.collect(seen, s == nil)
	}
	if !cancel() {
		<-stopping
	}
	if errors.Is(err, ErrUnknownOutcome) {
		j.Stop()
	}
	stopped := j.stopped.Err() != nil
	j.end()
	j.stdout.sink, j.stderr.sink = nil, nil // The job may be kept for its leftovers.

	if result.Lingering && j.spec.Abandon && !stopped {
		// At once, because the client's end would take every job that is still on record.
		result.Lingering = false
		_, _ = j.insist(context.Background(), j.machine.Reach, shell.Command("release_job", j.dir))
	}
	result.Lingering = result.Lingering || stopped
	j.lingering = result.Lingering
	if errors.Is(err, ErrUnknownOutcome) {
		return Result{}, err
	}
	return result, errors.Join(err, j.stdout.failure, j.stderr.failure)
}

// Release frees the job's output, and its folder too once no process is left. It
// may take long, and makes no connection. What it misses goes with the private folder.
func (j *Job) Release(ctx context.Context) {
	tidy := func(ctx context.Context, script string) (shell.Reply, error) {
		return j.insist(ctx, j.machine.Await, script)
	}
	if j.lingering {
		stopped := j.stopped.Err() != nil
		if stopped {
			select {
			case <-j.stopSent:
			case <-ctx.Done():
			}
		}
		_, _ = tidy(ctx, shell.Command("release_output", j.dir))
		if !stopped || awaitEnd(ctx, j.dir, j.spec.Grace+killPatience, tidy) != nil {
			return
		}
	}
	j.folder.jobs.Add(-1)
	_, _ = tidy(ctx, shell.Command("release_job", j.dir))
}

var signalName = regexp.MustCompile(`^[A-Z0-9+-]{0,12}$`)

// parseStatus reads "exit N", "signal N NAME", "refused WHAT CODE" or "unclaimed".
func parseStatus(status string) (Result, error) {
	how, detail, _ := strings.Cut(status, " ")
	switch how {
	case "unclaimed":
		return Result{}, ErrNotStarted
	case "refused":
		what, code, _ := strings.Cut(detail, " ")
		return Result{}, &RefusedError{Folder: what == "folder", Code: code}
	}
	detail, name, _ := strings.Cut(detail, " ")
	number, err := strconv.ParseUint(detail, 10, 8)
	switch {
	case err == nil && how == "exit":
		return Result{Code: int(number)}, nil
	case err == nil && how == "signal" && signalName.MatchString(name):
		return Result{Code: 128 + int(number), Signal: "SIG" + cmp.Or(strings.TrimPrefix(name, "SIG"), detail)}, nil
	}
	return Result{}, unknown(shell.Malformed("exit status", []byte(status)))
}

func unknown(cause error) error {
	return fmt.Errorf("%w; %w", cause, ErrUnknownOutcome)
}
