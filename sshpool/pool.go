// Package sshpool keeps machines logged in. It owns logins, host keys, the
// connections and their channels, SFTP clients and keepalives.
//
// A Pool holds one Conn for each machine. A Conn is one or more links, each an
// SSH connection, and a link is shared by all who come the same way, whether
// to work there or to jump on.
package sshpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dshremote/dshremote/machines"
)

// Failures that a server gets to see may come in a burst, so that a step is
// answered at once, and after that at this pace, so that a loop cannot flood it.
const (
	retryBurst    = 12
	retryInterval = 500 * time.Millisecond
)

// removalCheck is how often a connection looks for its machine in the registry.
const removalCheck = time.Second

// ErrClosed is the cause of every failure after Close.
var ErrClosed = errors.New("the connection pool is closed")

// Config sets up a Pool.
type Config struct {
	// StateDir holds the host keys that we record.
	StateDir string
	// Machines resolves routes. Nil means the registry in StateDir.
	Machines *machines.Registry
	// Prompter asks a person. With nil, a login that needs one fails.
	Prompter Prompter
	// AskAboutHostKeys lets a person accept a refused host key during any login,
	// and not only through Trust.
	AskAboutHostKeys bool
	// Logger gets no secrets. Nil discards.
	Logger *slog.Logger
	// ConnectTimeout serves where ssh_config sets none. Zero means 15 s. A ProxyCommand gets at least 60 s.
	ConnectTimeout time.Duration
	// Silence is how long a link may ignore keepalives. Zero means 9 s.
	Silence time.Duration
	// Removed, if set, is told when a connected machine has left the registry,
	// perhaps in another process. Its connection ends once its channels are closed.
	Removed func(machineID string)
}

// Pool is safe for concurrent use.
type Pool struct {
	config   Config
	hostKeys *HostKeys
	secrets  *machines.Secrets
	unlocked *unlockedKeys

	ctx     context.Context // Logins run under it, so that no one caller can cancel them.
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	// mu guards these fields and the marked ones of every Conn and link. It is
	// never held across the network or a question.
	mu           sync.Mutex
	attempts     map[string]*attempt    // The latest for each machine ID.
	shared       map[string]*sharedLink // By route.
	neededPerson map[string]bool        // By route: did its last login?
	changed      chan struct{}          // Closed and replaced when a session slot may have come free.
}

// attempt is one try at connecting a machine, shared by all its callers.
type attempt struct {
	settings string
	tested   time.Time
	due      time.Time // It starts no sooner. The further back, the more of the burst is left.
	attended bool      // A person asked for it.
	invited  bool      // A person asked for the next one. Guarded by Pool.mu.

	done chan struct{} // The rest is set before it is closed.
	conn *Conn
	err  error
}

func (a *attempt) finished() bool { return isClosed(a.done) }

// New returns a pool that has connected nothing yet.
func New(config Config) *Pool {
	config.Machines = cmp.Or(config.Machines, machines.Open(config.StateDir))
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Silence = cmp.Or(config.Silence, defaultSilence)
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Pool{
		config:       config,
		hostKeys:     OpenHostKeys(config.StateDir),
		secrets:      machines.OpenSecrets(config.StateDir),
		unlocked:     newUnlockedKeys(),
		ctx:          ctx,
		cancel:       cancel,
		attempts:     map[string]*attempt{},
		shared:       map[string]*sharedLink{},
		neededPerson: map[string]bool{},
		changed:      make(chan struct{}),
	}
}

// Connect returns the machine's connection, logging in if need be. It is the
// same one until its link is lost or the machine's settings change.
//
// Parallel callers share one login, which ctx does not cancel. After a network
// failure the next call tries again at once. After a refused login it
// returns that refusal until the machine is edited or passes a connection test,
// or Retry is called, because repeating one locks accounts. A failure to
// connect is an *Error.
func (p *Pool) Connect(ctx context.Context, m machines.Machine) (*Conn, error) {
	if m.ID == "" {
		return nil, fmt.Errorf("machine %q has no ID: add it to the registry, or use Probe", m.Name)
	}
	for {
		current, err := p.attemptFor(m)
		if err != nil {
			return nil, err
		}
		if !current.finished() {
			select {
			case <-current.done:
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
		}
		p.mu.Lock()
		latest := p.attempts[m.ID]
		p.mu.Unlock()
		if latest == nil || latest.settings == current.settings {
			return current.conn, current.err
		}
	}
}

// attemptFor returns the attempt that answers a call, starting one if it must.
func (p *Pool) attemptFor(m machines.Machine) (*attempt, error) {
	settings := p.config.Machines.Settings(m)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, ErrClosed
	}

	last := p.attempts[m.ID]
	if last != nil && last.settings != settings {
		// The caller may have looked m up just before an edit.
		if stored, err := p.config.Machines.ByID(m.ID); err == nil {
			m, settings = stored, p.config.Machines.Settings(stored)
		}
	}
	next := &attempt{settings: settings, tested: m.Tested, done: make(chan struct{})}
	switch {
	case last == nil:
	case last.settings != settings:
		p.retireLocked(last)
	case !last.finished(), last.err == nil && !isClosed(last.conn.Done()):
		return last, nil
	case last.invited:
		next.attended = true
	case m.Tested.After(last.tested):
	case isRefusal(last.err):
		return nil, fmt.Errorf("%w. To spare the account this login is not repeated until `dshremote machine test %s` passes", last.err, m.Name)
	case reachedServer(last.err):
		next.due = time.Now().Add(max(time.Until(last.due), -retryBurst*retryInterval) + retryInterval)
	}
	p.attempts[m.ID] = next
	p.running.Go(func() { p.run(next, m) })
	return next, nil
}

func (p *Pool) run(a *attempt, m machines.Machine) {
	select {
	case <-time.After(time.Until(a.due)):
	case <-p.ctx.Done():
	}
	conn, err := (&dialer{pool: p, machine: m, share: true, attended: a.attended}).connect(p.ctx)

	p.mu.Lock()
	defer p.mu.Unlock()
	a.conn, a.err = conn, err
	close(a.done)
	if p.attempts[m.ID] != a {
		p.retireLocked(a)
	}
	if err == nil {
		p.spawnLocked(func() { p.awaitRemoval(conn) })
	}
}

// awaitRemoval lets go of a removed machine, which no call would do, since none
// gets as far as the pool.
func (p *Pool) awaitRemoval(conn *Conn) {
	for id := conn.machine.ID; ; {
		select {
		case <-conn.Done():
			return
		case <-time.After(removalCheck):
		}
		_, err := p.config.Machines.ByID(id)
		if gone, isGone := errors.AsType[*machines.NotConfiguredError](err); isGone && gone.Removed != nil {
			p.Disconnect(id)
			if p.config.Removed != nil {
				p.config.Removed(id)
			}
			return
		}
	}
}

// retireLocked lets an attempt's connection end with its last channel. One that
// is still under way is retired by run.
func (p *Pool) retireLocked(a *attempt) {
	if a.finished() && a.conn != nil {
		a.conn.retireLocked()
	}
}

// Retry lets the next Connect repeat a refused login, or one that needs a
// person. Call it only when a person asks for that.
func (p *Pool) Retry(machineID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.attempts[machineID]; last != nil && last.finished() && (last.err != nil || isClosed(last.conn.Done())) {
		last.invited = true
	}
}

// Disconnect lets a machine's connection end with its last channel.
func (p *Pool) Disconnect(machineID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.attempts[machineID]; last != nil {
		delete(p.attempts, machineID)
		p.retireLocked(last)
	}
}

// ForgetSecrets deletes what is remembered for a machine, in the keyring and in this pool's memory.
func (p *Pool) ForgetSecrets(machineID string) error {
	return p.secrets.ForgetAll(machineID)
}

// Close ends every login and connection, and returns once they have ended.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.cancel(ErrClosed)
	p.mu.Unlock()
	p.running.Wait()
	return nil
}

// spawnLocked runs work that Close waits for, unless the pool is closed.
func (p *Pool) spawnLocked(work func()) bool {
	if p.ctx.Err() != nil {
		return false
	}
	p.running.Go(work)
	return true
}

func (p *Pool) announceLocked() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
