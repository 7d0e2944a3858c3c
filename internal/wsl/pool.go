package wsl

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dshremote/dshremote/machines"
)

// DefaultLinger outlasts the pauses of a conversation.
const DefaultLinger = 5 * time.Minute

// removalCheck is how often a connection looks for its machine in the registry.
const removalCheck = time.Second

// Config sets up a Pool.
type Config struct {
	Machines *machines.Registry

	// Linger is how long an unused distribution is held up. Zero means DefaultLinger.
	Linger time.Duration

	// Settle is asked about a connection that has been quiet for that long. It
	// reports whether no command is left there, and if so keeps one channel at most.
	Settle func(ctx context.Context, machineID string, conn *Conn) bool

	// Removed is told when a connected machine has left the registry.
	Removed func(machineID string)
}

// Pool keeps one Conn for each distribution in use. It is safe for concurrent use.
type Pool struct {
	config  Config
	open    context.Context
	shut    context.CancelCauseFunc
	running sync.WaitGroup

	mu       sync.Mutex
	attempts map[string]*attempt // the latest for each machine id
}

// attempt is one start of a distribution, shared by all its callers.
type attempt struct {
	machine machines.Machine
	uses    int64 // guarded by Pool.mu

	done chan struct{} // The rest is set before it is closed.
	conn *Conn
	err  error
}

// NewPool starts nothing yet.
func NewPool(config Config) *Pool {
	config.Linger = cmp.Or(config.Linger, DefaultLinger)
	p := &Pool{config: config, attempts: map[string]*attempt{}}
	p.open, p.shut = context.WithCancelCause(context.Background())
	return p
}

// Connect returns the same Conn until the distribution stops, the machine is
// edited, or nothing has used it for a while. Parallel callers share one start.
func (p *Pool) Connect(ctx context.Context, m machines.Machine) (*Conn, error) {
	p.mu.Lock()
	if p.open.Err() != nil {
		p.mu.Unlock()
		return nil, errClosed
	}
	a := p.attempts[m.ID]
	if !a.isFor(m) || a.failure() != nil {
		a = &attempt{machine: m, done: make(chan struct{})}
		p.attempts[m.ID] = a
		p.running.Go(func() { p.run(a) })
	}
	a.uses++
	p.mu.Unlock()

	if a.finished() {
		return a.conn, a.err
	}
	select {
	case <-a.done:
		return a.conn, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// isFor is false for no attempt, and for one from before an edit.
func (a *attempt) isFor(m machines.Machine) bool {
	return a != nil && a.machine.Destination == m.Destination && a.machine.AutomountRoot == m.AutomountRoot
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// failure is nil while the attempt is under way or its connection lasts.
func (a *attempt) failure() error {
	switch {
	case !a.finished():
		return nil
	case a.err != nil:
		return a.err
	}
	return context.Cause(a.conn.alive)
}

// run owns the attempt's connection from start to end.
func (p *Pool) run(a *attempt) {
	a.conn, a.err = Dial(p.open, a.machine)
	if close(a.done); a.err != nil {
		return
	}
	defer a.conn.Close()

	ticks := time.NewTicker(min(removalCheck, p.config.Linger))
	defer ticks.Stop()
	activity, quietSince := int64(0), time.Now()
	for {
		select {
		case <-p.open.Done():
			return
		case <-a.conn.Done():
			return
		case <-ticks.C:
		}
		_, err := p.config.Machines.ByID(a.machine.ID)
		if gone, isGone := errors.AsType[*machines.NotConfiguredError](err); isGone && gone.Removed != nil {
			p.config.Removed(a.machine.ID)
			return
		}
		if now := p.usesOf(a) + a.conn.traffic.Load(); now != activity {
			activity, quietSince = now, time.Now()
		} else if time.Since(quietSince) >= p.config.Linger && p.release(a) {
			return
		}
	}
}

func (p *Pool) usesOf(a *attempt) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return a.uses
}

// release ends a connection on which nothing runs, unless a caller has come meanwhile.
func (p *Pool) release(a *attempt) bool {
	uses := p.usesOf(a)
	ctx, cancel := context.WithTimeout(p.open, patience)
	defer cancel()
	if !p.config.Settle(ctx, a.machine.ID, a.conn) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.uses != uses || a.conn.inUse() > 1 {
		return false
	}
	a.conn.end(errClosed)
	return true
}

// State is where a machine's connection stands. With no field set, it is not in use.
type State struct {
	Starting, Connected bool
	// Failure says why the last start failed.
	Failure error
}

// State answers from memory.
func (p *Pool) State(m machines.Machine) State {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch a := p.attempts[m.ID]; {
	case !a.isFor(m):
		return State{}
	case !a.finished():
		return State{Starting: true}
	default:
		return State{Connected: a.failure() == nil, Failure: a.err}
	}
}

// Close returns once every wsl.exe has ended.
func (p *Pool) Close() {
	p.mu.Lock()
	p.shut(errClosed)
	p.mu.Unlock()
	p.running.Wait()
}
