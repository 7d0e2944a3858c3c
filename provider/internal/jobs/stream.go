package jobs

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// streamed is what a job's own channel told before it ended.
type streamed struct {
	complete bool // nothing is left to learn
	exited   time.Time
	result   Result
	err      error

	sizes map[string]int64 // of the streams that have ended
}

// stream starts the job and follows it for as long as its channel serves.
func (j *Job) stream(s *shell.Shell) streamed {
	// Not waited for: it may be blocked on the caller's reader, which only the caller can free.
	go j.feed(s)
	stdoutEnded := make(chan struct{})
	go func() {
		defer close(stdoutEnded)
		if stdout, err := s.Output(); err == nil {
			_, _ = io.Copy(j.stdout, stdout)
		}
	}()

	// A process left behind may hold the pipes for ever. The spool then says
	// exactly what was written in time, however slow the link or the reader.
	drain := time.AfterFunc(time.Hour, func() { _ = s.Close() })
	drain.Stop()
	defer drain.Stop()

	go func() {
		select {
		case <-j.overdue:
			_ = s.Close()
		case <-j.running.Done():
		}
	}()

	seen := j.follow(s, drain)
	if seen.complete {
		j.stdout.await(seen.sizes["out"], stdoutEnded)
	}
	_ = s.Close()
	<-stdoutEnded
	// A cut looks like the end of a stream.
	seen.complete = seen.complete && j.stdout.offset.Load() >= seen.sizes["out"] && j.stderr.offset.Load() >= seen.sizes["err"]
	return seen
}

// feed sends the request and then the command's input.
func (j *Job) feed(s *shell.Shell) {
	spec := j.spec
	if s.Eval(j.onChannel(s.Primed != "")...) != nil || spec.Stdin == nil {
		return
	}
	if _, err := io.Copy(ignoreFailure{s.Stdin()}, spec.Stdin); err != nil && !errors.Is(err, io.ErrClosedPipe) {
		j.stopForLostInput()
		return
	}
	_ = s.Stdin().Close()
}

// ignoreFailure tells a command that stopped reading from a source that failed.
type ignoreFailure struct{ io.Writer }

func (w ignoreFailure) Write(data []byte) (int, error) {
	count, err := w.Writer.Write(data)
	if err != nil {
		return count, io.ErrClosedPipe
	}
	return count, nil
}

// follow reads stderr, on which the supervisor's records stand between the command's own bytes.
func (j *Job) follow(s *shell.Shell, drain *time.Timer) (seen streamed) {
	seen.sizes = map[string]int64{}
	stderr, err := s.Errors()
	for lingering := false; err == nil; {
		var record string
		record, err = stderr.Next(j.stderr)
		switch kind, detail, _ := strings.Cut(record, " "); kind {
		case "unclaimed":
			return streamed{complete: true, err: ErrNotStarted}
		case "exit", "signal", "refused":
			seen.result, seen.err = parseStatus(record)
			seen.exited = time.Now()
			drain.Reset(j.spec.Grace)
		case "out", "err":
			seen.sizes[kind], _ = strconv.ParseInt(detail, 10, 64)
		case "detached":
			return seen
		case "lingering":
			lingering = true
		case "drained":
			if seen.exited.IsZero() {
				return seen
			}
			if len(seen.sizes) < 2 {
				seen.err = unknown(errors.New("something on the machine ended the process that carried the command's output"))
			}
			drain.Stop()
			seen.complete, seen.result.Lingering = true, lingering
			seen.result.Trailer, _ = stderr.Reply()
			return seen
		}
	}
	return seen
}
