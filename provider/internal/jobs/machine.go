package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// answerPatience is how long a script may first wait behind others on the resident shell.
const answerPatience = 30 * time.Second

// Machine is where a job runs, across its links. Both methods return the resident
// shell, and wait for a lost link for as long as ctx lasts.
type Machine interface {
	// Reach reconnects. While there is a link it succeeds even after ctx has ended.
	Reach(ctx context.Context) (shell.Caller, error)

	// Await leaves reconnecting, which may ask a person, to calls that matter more.
	Await(ctx context.Context) (shell.Caller, error)
}

type reacher func(context.Context) (shell.Caller, error)

// FinalError marks an error of the Machine after which trying again is useless.
type FinalError struct{ Cause error }

func (e FinalError) Error() string { return e.Cause.Error() }

func (e FinalError) Unwrap() error { return e.Cause }

// insist repeats a script that is safe to repeat until the machine answers. ctx
// and the lease bound the wait for a link, but not a call on one.
func (j *Job) insist(ctx context.Context, reach reacher, script string) (shell.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, max(j.folder.Lease, answerPatience))
	defer cancel()
	cause := shell.ErrLost
	for pause, patience := tick, answerPatience; ; pause = min(2*pause, 2*time.Second) {
		var reply shell.Reply
		resident, err := reach(ctx)
		if err == nil {
			// Leaving a call is what gets a stuck shell replaced.
			answering, leave := context.WithTimeout(context.Background(), patience)
			if reply, err = resident.Call(answering, script); answering.Err() != nil {
				patience *= 2 // The link may just be slow.
			}
			leave()
		}
		if _, final := errors.AsType[FinalError](err); final || err == nil || errors.Is(err, shell.ErrTooLong) {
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

// ask is insist for what the job's outcome depends on.
func (j *Job) ask(script string) (shell.Reply, error) {
	ctx, done := j.untilStopped()
	defer done()
	return j.insist(ctx, j.machine.Reach, script)
}
