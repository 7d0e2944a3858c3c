package jobs

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const (
	collectLimit  = 1 << 20
	shortestPause = 10 * time.Millisecond

	// spoolCapacity is more than the supervisor can hold of both streams.
	spoolCapacity = 64 << 20
)

var errNoRecord = errors.New("the machine no longer has the command's record, " +
	"as after a restart, at the end of the lease, or when its name leads to another node")

// collect follows the job through the resident shell, from where its channel
// stopped. If start is set it never had one, and begins here.
func (j *Job) collect(seen streamed, start bool) (Result, error) {
	var overtime, unsupervised int
	ran := !seen.exited.IsZero() || j.stdout.offset.Load()+j.stderr.offset.Load() > 0
	for visit, pause := 0, shortestPause; ; visit++ {
		script := strings.TrimSuffix(shell.Command("collect", j.dir, strconv.FormatInt(j.stdout.offset.Load(), 10),
			strconv.FormatInt(j.stderr.offset.Load(), 10), strconv.Itoa(collectLimit)), "\n") + " && {\n:\n" + j.spec.Trailer + "}"
		var reply shell.Reply
		var err error
		if start && visit == 0 {
			reply, err = j.startOnResident(script)
		} else {
			reply, err = j.ask(script)
		}
		switch {
		case reply.Has("unclaimed") && (ran || j.folder.Path() != path.Dir(j.dir)):
			// A claim is free again once it has been removed, as while a lease closes the folder.
			return Result{}, unknown(errNoRecord)
		case errors.Is(err, ErrNotStarted), reply.Has("unclaimed"):
			return Result{}, ErrNotStarted
		case err != nil:
			return Result{}, j.outOfReach(err)
		case j.spec.Stdin != nil && !start && seen.exited.IsZero():
			return Result{}, unknown(errors.New("the connection was lost, and some of the command's input may have gone with it"))
		case !reply.Has("status") && isClosed(j.overdue):
			return Result{}, unknown(errSurvived)
		}

		ran = ran || reply.Has("started")
		stdout, _ := reply.Find("out")
		stderr, _ := reply.Find("err")
		whole := reply.Has("whole") && (!reply.Has("more") || len(stdout)+len(stderr) > 0)

		// A job may be just starting or ending, so ask a few times.
		if !whole || !reply.Has("supervised") && !reply.Has("status") {
			if unsupervised++; unsupervised == 30 || reply.Has("gone") {
				return Result{}, unknown(errNoRecord)
			}
			time.Sleep(2 * tick)
			continue
		}

		_, _ = j.stdout.Write(stdout)
		_, _ = j.stderr.Write(stderr)
		more := reply.Has("more") || len(stdout) == collectLimit || len(stderr) == collectLimit

		if reply.Has("status") && seen.exited.IsZero() {
			seen.exited = time.Now()
		}
		late := reply.Has("status") && time.Since(seen.exited) >= j.spec.Grace
		if late {
			overtime += len(stdout) + len(stderr)
		}
		// Output held up in a lost channel reaches the spool only after our first visit.
		settled := reply.Has("drained") || late && visit > 0
		if settled && !more || overtime > spoolCapacity {
			result, err := parseStatus(reply.Line("status"))
			result.Lingering, result.Trailer = reply.Has("supervised"), reply
			return result, err
		}
		if len(stdout)+len(stderr) > 0 {
			pause = shortestPause
		}
		if !more {
			select {
			case <-time.After(pause):
				pause = min(2*pause, 10*tick)
			case <-j.fed: // An answer is likely soon.
				pause = shortestPause
			}
		}
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
