package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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

func stopScript(dir string, grace time.Duration) string {
	return shell.Command("stop_job", dir, exactSeconds(grace))
}

func exactSeconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }

func (j *Job) kill() {
	_, _ = j.insist(context.Background(), j.machine.Reach, stopScript(j.dir, j.spec.Grace))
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
	return awaitEnd(ctx, j.dir, math.MaxInt64, func(ctx context.Context, script string) (shell.Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, stopPatience)
		defer cancel()
		reply, err := j.insist(ctx, j.machine.Reach, script)
		if err != nil {
			err = fmt.Errorf("cannot tell whether the command's processes have ended: %w", err)
		}
		return reply, err
	})
}

// awaitEnd gives up once it has seen a job's processes alive for limit.
func awaitEnd(ctx context.Context, dir string, limit time.Duration, ask func(context.Context, string) (shell.Reply, error)) error {
	var waited time.Duration
	for pause := tick / 2; waited < limit; pause = min(2*pause, time.Second) {
		reply, err := ask(ctx, shell.Command("job_alive", dir))
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if !reply.Has("alive") {
			return nil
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
