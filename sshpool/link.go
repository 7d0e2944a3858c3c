package sshpool

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/machines"
)

const (
	defaultSilence = 9 * time.Second
	jumpHostLinger = 5 * time.Minute

	// Silence is counted in ticks and not by the clock, so that a link is not
	// blamed for the time that this process was suspended.
	ticksUntilProbe = 4
	ticksUntilDead  = 18
)

var errReleased = errors.New("the connection is no longer in use")

// link is one logged-in SSH connection. It ends with its last reference.
type link struct {
	pool         *Pool
	endpoint     machines.Endpoint
	via          *link // The jump host, or nil.
	client       *ssh.Client
	wire         *wire
	hostKey      ssh.PublicKey
	neededPerson bool

	ctx    context.Context // Its cause says why the link ended.
	cancel context.CancelCauseFunc

	pinging sync.Mutex // The library sends one request at a time; waiting is not latency.
	latency atomic.Int64

	// Guarded by Pool.mu.
	references int
	sessions   int  // Being opened, or open until the server closes them.
	open       int  // Those of them that the server has confirmed.
	granted    int  // Ever.
	mostOpen   int  // The server's MaxSessions is at least this.
	limited    bool // The server has refused to go beyond mostOpen.
}

func (l *login) newLink(client *ssh.Client, via *link) (*link, error) {
	p := l.pool
	k := &link{
		pool: p, endpoint: l.endpoint, via: via, client: client, wire: l.wire,
		hostKey: l.hostKey, neededPerson: l.auth.neededPerson, references: 1,
	}
	parent := p.ctx
	if via != nil {
		parent = via.ctx
	}
	k.ctx, k.cancel = context.WithCancelCause(parent)

	p.mu.Lock()
	started := p.spawnLocked(k.live)
	if started && via != nil {
		via.references++
	}
	p.mu.Unlock()
	if !started {
		_ = client.Close()
		return nil, ErrClosed
	}
	return k, nil
}

// live owns the link's goroutines from its login to its end.
func (k *link) live() {
	var helpers sync.WaitGroup
	helpers.Go(func() {
		k.cancel(fmt.Errorf("the connection to %s was lost: %w", k.endpoint.Label, k.client.Wait()))
	})
	if k.endpoint.ForwardAgent != "" {
		requests := k.client.HandleChannelOpen("auth-agent@openssh.com")
		helpers.Go(func() { forwardAgent(k.ctx, requests, k.endpoint.ForwardAgent) })
	}
	// No probe goes out at once: under sshd's Nagle algorithm its reply would hold up the first channel's.
	probes := make(chan struct{}, 1)
	helpers.Go(func() {
		for range probes {
			_, _ = k.ping()
		}
	})

	k.watch(probes)
	close(probes)
	_ = k.wire.Close()
	helpers.Wait()
	if k.via != nil && k.via.neededPerson && !errors.Is(context.Cause(k.ctx), errReleased) {
		k.via.releaseLater()
	} else if k.via != nil {
		k.via.release()
	}
	k.pool.config.Logger.Debug("disconnected", "host", k.endpoint.Label, "reason", context.Cause(k.ctx))
}

// watch returns when the link has ended, and ends it if it falls silent. Any
// traffic counts as life, since on a busy link a probe's reply waits in line.
func (k *link) watch(probes chan<- struct{}) {
	silence := k.pool.config.Silence
	if configured := k.endpoint.Silence; configured > 0 {
		silence = min(silence, configured)
	}
	ticker := time.NewTicker(silence / ticksUntilDead)
	defer ticker.Stop()
	for quiet := 0; quiet < ticksUntilDead; {
		select {
		case <-k.ctx.Done():
			return
		case <-ticker.C:
		}
		if quiet++; k.wire.alive.Swap(false) {
			quiet = 0
		}
		if quiet == ticksUntilProbe {
			select {
			case probes <- struct{}{}:
			default:
			}
		}
	}
	k.cancel(fmt.Errorf("the connection to %s was lost: it was silent for %v", k.endpoint.Label, silence))
}

// ping times one round trip. OpenSSH answers by refusing, which serves as well.
func (k *link) ping() (time.Duration, error) {
	k.pinging.Lock()
	defer k.pinging.Unlock()
	start := time.Now()
	if _, _, err := k.client.SendRequest("keepalive@openssh.com", true, nil); err != nil {
		return 0, err
	}
	took := time.Since(start)
	k.latency.Store(int64(took))
	return took, nil
}

func (k *link) release() {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	k.releaseLocked()
}

// releaseLater keeps a jump host for the next try at a machine behind it, which
// would otherwise cost a login, and perhaps a question, each time.
func (k *link) releaseLater() {
	time.AfterFunc(jumpHostLinger, k.release)
}

func (k *link) releaseLocked() {
	if k.references--; k.references == 0 {
		k.cancel(errReleased)
	}
}

func (k *link) hasRoomLocked() bool {
	return k.ctx.Err() == nil && (!k.limited || k.sessions < max(k.mostOpen, 1))
}
