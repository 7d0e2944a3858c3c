package sshpool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
)

const (
	maxExtraLinks = 31
	extraIdleTime = time.Minute
	// After an extra link fails to connect, callers just queue for this long.
	extraLinkPause = 30 * time.Second

	// sshd frees a session a moment after it has closed the channel, so a
	// refusal below its limit is worth another try.
	refusalPause     = 20 * time.Millisecond
	refusalsWhenIdle = 5
	// A queued caller checks this often whether the limit that we inferred holds.
	limitRecheck = 2 * time.Second
)

// ErrFull is what a caller gets in place of queueing, under NoQueue.
var ErrFull = errors.New("the server allows no further session")

type noQueueKey struct{}

// NoQueue marks a context whose Start or SFTP fails with ErrFull rather than
// wait for another channel to end.
func NoQueue(ctx context.Context) context.Context {
	return context.WithValue(ctx, noQueueKey{}, true)
}

// Conn is a logged-in machine. When the server's MaxSessions is reached it adds
// links, if that needs no person, and otherwise callers queue. It is safe for
// concurrent use.
type Conn struct {
	pool    *Pool
	machine machines.Machine
	main    *link

	// Dropbear closes a channel that has not started its command yet whenever
	// another command exits, and then drops the connection. So it gets one at a time.
	single bool

	// Guarded by Pool.mu.
	extras     []*link
	growing    bool
	growAfter  time.Time
	cannotGrow bool
	recheckAt  time.Time
	idleSFTP   []*sftpClient
	retired    bool
}

// newConn takes over the caller's reference to main.
func newConn(m machines.Machine, main *link) *Conn {
	single := bytes.HasPrefix(main.client.ServerVersion(), []byte("SSH-2.0-dropbear"))
	c := &Conn{pool: main.pool, machine: m, main: main, single: single, cannotGrow: main.neededPerson || single}
	context.AfterFunc(main.ctx, func() {
		c.pool.mu.Lock()
		defer c.pool.mu.Unlock()
		c.retireLocked()
	})
	return c
}

// Done is closed once the link is lost or closed.
func (c *Conn) Done() <-chan struct{} { return c.main.ctx.Done() }

// Ping measures one round trip.
func (c *Conn) Ping(ctx context.Context) (time.Duration, error) {
	var took time.Duration
	done := make(chan error, 1)
	go func() {
		var err error
		took, err = c.main.ping()
		done <- err
	}()
	select {
	case err := <-done:
		return took, err
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// Start hands line to the account's login shell. It costs the one round trip of
// opening a channel; a refusal to run the line shows as an error from Stdout.
// ctx bounds only the start.
func (c *Conn) Start(ctx context.Context, line string) (*Channel, error) {
	return c.start(ctx, "exec", line)
}

func (c *Conn) start(ctx context.Context, request, argument string) (*Channel, error) {
	idleRefusals, grantedBefore := 0, 0
	for {
		k, err := c.reserve(ctx)
		if err != nil {
			return nil, err
		}
		channel, err := k.openChannel(ctx, request, argument)
		refusal, refused := errors.AsType[*ssh.OpenChannelError](err)
		switch {
		case err == nil || ctx.Err() != nil:
			return channel, err
		case !refused:
			// Nothing was started, so another link may serve. reserve reports the loss of main.
			k.cancel(fmt.Errorf("the connection to %s was lost: %w", k.endpoint.Label, err))
		case k.isUnused():
			if granted := k.sessionsGranted(); granted != grantedBefore {
				idleRefusals, grantedBefore = 0, granted // Others get in, so this caller was only unlucky.
			}
			if idleRefusals++; idleRefusals == refusalsWhenIdle {
				return nil, fmt.Errorf("%s allows this login no session (%s): check MaxSessions and the account's restrictions",
					k.endpoint.Label, printable.Line(refusal.Message))
			}
		}
		time.Sleep(refusalPause)
	}
}

// reserve waits for a link with room, and takes a session and a reference there.
func (c *Conn) reserve(ctx context.Context) (*link, error) {
	p := c.pool
	for {
		if err := errors.Join(context.Cause(ctx), context.Cause(c.main.ctx)); err != nil {
			return nil, err
		}
		p.mu.Lock()
		k := c.linkWithRoomLocked()
		if k != nil {
			k.sessions++
			k.references++
		} else {
			c.makeRoomLocked()
		}
		changed, growing := p.changed, c.growing
		p.mu.Unlock()
		if k != nil {
			return k, nil
		}
		if !growing && ctx.Value(noQueueKey{}) != nil {
			return nil, ErrFull
		}

		select {
		case <-changed:
		case <-time.After(limitRecheck):
		case <-ctx.Done():
		case <-c.Done():
		}
	}
}

func (c *Conn) linkWithRoomLocked() *link {
	if c.single && c.main.sessions > 0 {
		return nil
	}
	if c.main.hasRoomLocked() {
		c.recheckAt = time.Time{}
		return c.main
	}
	if i := slices.IndexFunc(c.extras, (*link).hasRoomLocked); i >= 0 {
		return c.extras[i]
	}
	due := !c.recheckAt.IsZero() && time.Now().After(c.recheckAt)
	if due || c.recheckAt.IsZero() {
		c.recheckAt = time.Now().Add(limitRecheck)
	}
	if due {
		return c.main
	}
	return nil
}

func (c *Conn) makeRoomLocked() {
	switch {
	case c.growing:
	case !c.cannotGrow && !c.retired && len(c.extras) < maxExtraLinks && time.Now().After(c.growAfter):
		c.growing = c.pool.spawnLocked(c.grow)
	default:
		c.closeIdleSFTPLocked()
	}
}

// loginTwin makes a link by the same route and to the same host key as the main one. It asks nobody.
func (c *Conn) loginTwin(ctx context.Context) (*link, error) {
	return (&dialer{pool: c.pool, machine: c.machine, twin: c.main}).login(ctx, c.main.endpoint, "", c.main.via)
}

func (c *Conn) grow() {
	p := c.pool
	extra, err := c.loginTwin(c.main.ctx)

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.announceLocked()
	c.growing = false
	switch {
	case err != nil:
		p.config.Logger.Debug("no extra connection; calls will queue", "machine", c.machine.Name, "reason", err)
		c.cannotGrow, c.growAfter = isRefusal(err), time.Now().Add(extraLinkPause)
	case c.retired:
		extra.releaseLocked()
	default:
		extra.mostOpen, extra.limited = c.main.mostOpen, c.main.limited
		c.extras = append(c.extras, extra)
		p.spawnLocked(func() { c.dropWhenIdle(extra) })
	}
}

func (c *Conn) dropWhenIdle(extra *link) {
	for idle := false; !idle; {
		select {
		case <-extra.ctx.Done():
			idle = true
		case <-time.After(extraIdleTime):
			idle = extra.isUnused()
		}
	}
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if i := slices.Index(c.extras, extra); i >= 0 {
		c.extras = slices.Delete(c.extras, i, i+1)
		extra.releaseLocked()
	}
}

// retireLocked gives up the Conn's own references. Each channel has another.
func (c *Conn) retireLocked() {
	if c.retired {
		return
	}
	c.retired = true
	c.closeIdleSFTPLocked()
	for _, k := range append(c.extras, c.main) {
		k.releaseLocked()
	}
	c.extras = nil
}
