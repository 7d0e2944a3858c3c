package provider

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/provider/internal/lazy"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

// The pause between two tries at a machine whose link was lost.
const (
	firstRedialPause   = 100 * time.Millisecond
	longestRedialPause = 4 * time.Second
)

type reconnectWaitKey struct{}

// WithoutWaiting makes the calls under it fail as soon as one try to reconnect has.
func WithoutWaiting(ctx context.Context) context.Context { return waitingFor(ctx, 0) }

func waitingAsLongAs(ctx context.Context) context.Context { return waitingFor(ctx, math.MaxInt64) }

func waitingFor(ctx context.Context, wait time.Duration) context.Context {
	return context.WithValue(ctx, reconnectWaitKey{}, wait)
}

func (h *host) reconnectWait(ctx context.Context) time.Duration {
	if wait, chosen := ctx.Value(reconnectWaitKey{}).(time.Duration); chosen {
		return wait
	}
	return h.providers.config.ReconnectWait
}

// outage is the time from the first try that fails after a lost link to the next link.
type outage struct {
	redial  *lazy.Value[*link] // one pause and one try, for all who wait
	dialing atomic.Bool

	mu    sync.Mutex
	since time.Time
	pause time.Duration
}

// length starts the outage, as of began, unless it is under way.
func (o *outage) length(began time.Time) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.since.IsZero() {
		o.since = began
	}
	return time.Since(o.since)
}

func (o *outage) nextPause() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pause = min(max(2*o.pause, firstRedialPause), longestRedialPause)
	return o.pause
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.since, o.pause = time.Time{}, 0
}

// link returns the current connection. After a lost one it waits for the machine
// to come back. The wait is the outage's and not the call's, so that the many
// calls of one step do not each sit through it. A machine that has never answered
// fails at once, since its address is the likelier fault.
func (h *host) link(ctx context.Context) (*link, error) {
	began := time.Now()
	// A try that is under way may predate the network's return.
	owedATry := h.outage.dialing.Load()
	current, err := h.connect(ctx)
	for ; err != nil && ctx.Err() == nil && transport.MayPass(err) && h.dropped(); owedATry = false {
		if length := h.outage.length(began); length >= h.reconnectWait(ctx) && !owedATry {
			return nil, errorf(Unavailable, "%s has been unreachable for %v, and the next call tries again: %w",
				h.label(), max(length.Round(time.Second), time.Second), err)
		}
		h.outage.redial.ForgetIf(func(*link) bool { return true })
		current, err = h.outage.redial.Get(ctx)
	}
	return current, err
}

func (h *host) redial() (*link, error) {
	select {
	case <-time.After(h.outage.nextPause()):
	case <-h.relinked():
	case <-h.open.Done():
	}
	h.outage.dialing.Store(true)
	defer h.outage.dialing.Store(false)
	return h.connect(h.open)
}

// persistence decides whether work that is safe to repeat gets another try.
type persistence struct {
	wait      time.Duration
	firstLoss time.Time
}

// again allows one try more in any case, and others while links keep dropping.
func (p *persistence) again(linkLost bool) bool {
	if p.firstLoss.IsZero() {
		p.firstLoss = time.Now()
		return true
	}
	return linkLost && time.Since(p.firstLoss) < p.wait
}

// despiteDrops runs work that is safe to repeat, again if its link or its shell is lost.
func despiteDrops[T any](ctx context.Context, h *host, work func(*link) (T, error)) (T, error) {
	for tries := (persistence{wait: h.reconnectWait(ctx)}); ; {
		on, err := h.link(ctx)
		if err != nil {
			var none T
			return none, err
		}
		result, err := work(on)
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		on.settle()
		if lost := on.lost(); !lost && !errors.Is(err, shell.ErrLost) || !tries.again(lost) {
			return result, h.unavailable(ctx, err)
		}
	}
}

// session returns the resident shell of the current connection.
func (h *host) session(ctx context.Context) (*residence, error) {
	return despiteDrops(ctx, h, func(on *link) (*residence, error) { return on.session(ctx) })
}

// ask runs a script that is safe to repeat.
func (h *host) ask(ctx context.Context, script string) (shell.Reply, error) {
	return despiteDrops(ctx, h, func(on *link) (shell.Reply, error) {
		resident, err := on.session(ctx)
		if err != nil {
			return nil, err
		}
		return resident.Call(ctx, script)
	})
}

// awaitLink returns a link that serves, once someone else has had a reason to make one.
func (h *host) awaitLink(ctx context.Context) (*link, error) {
	for {
		relinked := h.relinked()
		if on := h.newest(); on != nil && !on.lost() {
			return on, nil
		}
		select {
		case <-relinked:
		case <-h.open.Done():
			return nil, errClosed
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// later runs a script that tidies up, as soon as there is a link.
func (h *host) later(script string) {
	h.providers.inBackground(func(ctx context.Context) {
		for on, err := h.awaitLink(ctx); err == nil; on, err = h.awaitLink(ctx) {
			if _, failure := (pinned{h, on}).callHere(ctx, script); failure == nil {
				return
			}
			if on.settle(); !on.lost() {
				return
			}
		}
	})
}
