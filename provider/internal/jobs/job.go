// Package jobs runs commands on a machine. A job is claimed once, in a private
// folder, under a small sh supervisor that owns its output and status. Its own
// channel streams them; if that is lost, the resident shell attaches by offset.
package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const (
	// outagePatience is how long a job waits for a lost link to come back.
	outagePatience = 30 * time.Second

	tick = 50 * time.Millisecond
)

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

	Trailer string // a script to run after the command, in the same round trip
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
	spec     Spec
	dir      string
	resident shell.Caller

	stdout, stderr *output
	background     sync.WaitGroup
	stopped, ended atomic.Bool
}

// New prepares a job in a private folder. resident should reconnect as needed.
func New(spec Spec, folder string, resident shell.Caller) *Job {
	j := &Job{spec: spec, dir: folder + "/job-" + rand.Text(), resident: resident}
	j.stdout = newOutput(j, "out", spec.Stdout)
	j.stderr = newOutput(j, "err", spec.Stderr)
	j.spec.Stdout, j.spec.Stderr = nil, nil
	return j
}

// Run runs the job on s, which it closes, or with nil through the resident shell.
// It returns after the last output.
// Cancelling ctx stops the whole process tree; Run still reports how it ended.
// A writer that fails stops it too.
func (j *Job) Run(ctx context.Context, s *shell.Shell) (Result, error) {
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
	j.ended.Store(true)
	if !cancel() {
		<-stopping
	}
	j.background.Wait()
	j.stdout.sink, j.stderr.sink = nil, nil // The job may be kept for its leftovers.

	if errors.Is(err, ErrUnknownOutcome) {
		return Result{}, err
	}
	if j.stopped.Load() {
		result.Lingering = true
	} else if result.Lingering && j.spec.Abandon {
		// At once, because the client's end would take every job that is still on record.
		result.Lingering = false
		j.Release(context.WithoutCancel(ctx), false)
	}
	return result, errors.Join(err, j.stdout.failure, j.stderr.failure)
}

// Release frees the job's output, and its folder too unless processes may be left.
func (j *Job) Release(ctx context.Context, lingering bool) {
	// What these calls miss goes when the private folder does.
	if lingering {
		_, _ = j.resident.Call(ctx, shell.Command("release_output", j.dir))
		if !j.stopped.Load() {
			return
		}
		ending, cancel := context.WithTimeout(ctx, j.spec.Grace+outagePatience)
		defer cancel()
		if j.WaitGone(ending) != nil {
			return
		}
	}
	_, _ = j.resident.Call(ctx, shell.Command("release_job", j.dir))
}

// Stop asks the machine to end the job's process tree.
func (j *Job) Stop() {
	if !j.stopped.Swap(true) {
		// If the machine stays out of reach, the lease ends the job.
		_, _ = j.insist(shell.Command("stop_job", j.dir, strconv.Itoa(int(j.spec.Grace/tick))))
	}
}

// WaitGone returns once none of the job's processes is left.
func (j *Job) WaitGone(ctx context.Context) error {
	for pause := tick / 2; ; pause = min(2*pause, time.Second) {
		reply, err := j.resident.Call(ctx, shell.Command("job_alive", j.dir))
		if err != nil || !reply.Has("alive") {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// FinalError marks an error of the resident after which trying again is useless.
type FinalError struct{ Cause error }

func (e FinalError) Error() string { return e.Cause.Error() }

func (e FinalError) Unwrap() error { return e.Cause }

// insist repeats a script that is safe to repeat until the machine answers.
func (j *Job) insist(script string) (shell.Reply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), outagePatience)
	defer cancel()
	cause := shell.ErrLost
	for pause := tick; ; pause = min(2*pause, 2*time.Second) {
		reply, err := j.resident.Call(ctx, script)
		if _, final := errors.AsType[FinalError](err); final || err == nil {
			return reply, err
		}
		if ctx.Err() == nil {
			cause = err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, cause
		}
	}
}

var signalName = regexp.MustCompile(`^[A-Z0-9+-]{0,12}$`)

// supervision is the script that runs the job, on a shell that has SupervisorLibrary.
func (j *Job) supervision(input string) string {
	spec := j.spec
	args := append([]string{j.dir, spec.Dir, spec.Program, spec.SearchPath, spec.Environment}, spec.Argv...)
	if spec.Stdin == nil {
		input = "exec </dev/null\n"
	}
	return "setsid=" + shell.Quote(spec.Setsid) + "\n" + input + shell.Command("supervise", args...)
}

// parseStatus reads "exit N", "signal N NAME" or "refused WHAT CODE".
func parseStatus(status string) (Result, error) {
	how, detail, _ := strings.Cut(status, " ")
	if how == "refused" {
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
