// Package provider works with files and commands on whichever machine a path
// belongs to. Its results, error codes and wording are those of DeepSeek
// Harness's own providers, had they run on that machine.
//
// [Providers.Locate] turns a typed path into a [Place]; [FS], [Subprocess] and
// [Bash] take it from there. A path under an anchor goes to that anchor's
// machine, and nothing ever falls back to this computer. Package dshremote wires
// the providers to SSH.
package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
)

// DefaultLease lets a build outlive a night's sleep.
const DefaultLease = 8 * time.Hour

// Config is what the providers are built from.
type Config struct {
	Machines *machines.Registry
	Anchors  *anchor.Store

	// Connect is called for every operation. It must return equal values for as
	// long as it is the same link.
	Connect func(context.Context, machines.Machine) (transport.Conn, error)

	// WarmShells is how many shells wait for commands on each connected machine.
	// With none, each command costs a second round trip.
	WarmShells int

	// Lease is how long commands outlive a client that has vanished. Zero means DefaultLease.
	Lease time.Duration

	// Owner, of letters and digits, names a client that may be restarted: it ends
	// the commands that an earlier client of that name left. Empty means none.
	Owner string

	// Logger may be nil.
	Logger *slog.Logger
}

// Providers is safe for concurrent use.
type Providers struct {
	FS         *FS
	Subprocess *Subprocess
	Bash       *Bash

	config   Config
	instance string
	memory   *memory

	open       context.Context // ends when Close has tidied the machines
	shut       context.CancelFunc
	background sync.WaitGroup

	mu     sync.Mutex
	hosts  map[string]*host // by machine id; "" is this computer
	closed bool
}

// New connects to nothing yet. The caller must close the result.
func New(config Config) *Providers {
	config.Lease = cmp.Or(config.Lease, DefaultLease)
	config.Owner = cmp.Or(config.Owner, rand.Text()[:10])
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))

	p := &Providers{config: config, instance: rand.Text()[:10], memory: newMemory(), hosts: map[string]*host{}}
	p.open, p.shut = context.WithCancel(context.Background())
	p.FS = &FS{providers: p}
	p.Subprocess = &Subprocess{providers: p}
	p.Bash = &Bash{subprocess: p.Subprocess}
	return p
}

// Close refuses new work, ends every command, and removes our folder from each
// machine that can still be reached.
func (p *Providers) Close() {
	p.mu.Lock()
	p.closed = true
	hosts := p.hosts
	p.hosts = nil
	p.mu.Unlock()

	var closing sync.WaitGroup
	for _, h := range hosts {
		closing.Go(h.close)
	}
	closing.Wait()
	p.shut()
	p.background.Wait()
}

func (p *Providers) host(machine string) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	h := p.hosts[machine]
	if h == nil {
		if h = newHost(p, machine); p.closed {
			h.closed = true
		} else {
			p.hosts[machine] = h
		}
	}
	return h
}

// inBackground starts tidying that Close makes needless, cancels and waits for.
func (p *Providers) inBackground(work func(context.Context)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.background.Go(func() { work(p.open) })
	}
}
