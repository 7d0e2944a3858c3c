package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const (
	// stopPatience is how long a stopped job still waits for a lost link.
	stopPatience = 5 * time.Second

	// killPatience is how long after its grace a killed command may take to end.
	killPatience = 20 * time.Second
)

var errSurvived = errors.New("the command was killed but has not ended, as when it runs as another user or waits on a dead disk")

// Stop asks the machine to end the job's process tree, and returns at once. During
// an outage the request stays queued. Past that, the lease ends the job.
func (j *Job) Stop() {
	j.markStopped()
	j.stopOnce.Do(func() { go j.kill() })
}

func (j *Job) kill() {
	_, _ = j.insist(context.Background(), j.machine.Reach, shell.Command("stop_job", j.dir, strconv.Itoa(int(j.spec.Grace/tick))))
	close(j.stopSent)
	select {
	case <-time.After(j.spec.Grace + killPatience):
		close(j.overdue)
	case <-j.running.Done():
	}
}

// untilStopped is for waiting for a link. It lasts stopPatience past Stop, or past now if that is later.
func (j *Job) untilStopped() (context.Context, func()) {
	ctx, cancel := context.WithCancel(j.running)
	forget := context.AfterFunc(j.stopped, func() { time.AfterFunc(stopPatience, cancel) })
	return ctx, func() { forget(); cancel() }
}

// outOfReach explains why the job's end could not be learned.
func (j *Job) outOfReach(cause error) error {
	if _, final := errors.AsType[FinalError](cause); final || j.stopped.Err() == nil {
		return unknown(cause)
	}
	return unknown(fmt.Errorf("%w, so stopping the command is unconfirmed: the kill is queued until the machine is back", cause))
}

// WaitGone returns once none of the job's processes is left, or soon if the machine is out of reach.
func (j *Job) WaitGone(ctx context.Context) error {
	return j.waitGone(ctx, func(ctx context.Context) (shell.Caller, error) {
		ctx, cancel := context.WithTimeout(ctx, stopPatience)
		defer cancel()
		resident, err := j.machine.Reach(ctx)
		if err != nil {
			return nil, FinalError{fmt.Errorf("cannot tell whether the command's processes have ended: %w", shell.ErrLost)}
		}
		return resident, nil
	}, 0)
}

// waitGone gives up after it has seen them alive for limit, unless that is zero.
func (j *Job) waitGone(ctx context.Context, reach reacher, limit time.Duration) error {
	var waited time.Duration
	for pause := tick / 2; limit == 0 || waited < limit; pause = min(2*pause, time.Second) {
		reply, err := j.insist(ctx, reach, shell.Command("job_alive", j.dir))
		if err != nil || !reply.Has("alive") {
			return cmp.Or(context.Cause(ctx), err)
		}
		select {
		case <-time.After(pause):
			waited += pause
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return errSurvived
}
