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
	"log/slog"
	"sync"
	"time"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
)

const (
	// DefaultLease lets a build outlive a night's sleep.
	DefaultLease = 8 * time.Hour

	// DefaultReconnectWait covers a change of network, or a VPN that comes up late.
	DefaultReconnectWait = 30 * time.Second
)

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

	// Lease is how long commands outlive a lost link or a client that has vanished.
	// Zero means DefaultLease.
	Lease time.Duration

	// ReconnectWait is how long calls wait for a machine whose link was lost. Once
	// it has been away that long, each call makes one try. Zero means DefaultReconnectWait.
	ReconnectWait time.Duration

	Limits Limits

	// StateDir is where clients note that they live, so that each can end the
	// commands of those that have died. Empty leaves that to the lease.
	StateDir string

	// Logger may be nil.
	Logger *slog.Logger
}

// Providers is safe for concurrent use.
type Providers struct {
	FS         *FS
	Subprocess *Subprocess
	Bash       *Bash

	config Config
	memory *memory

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
	config.ReconnectWait = cmp.Or(config.ReconnectWait, DefaultReconnectWait)
	config.Limits = config.Limits.orDefaults()
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))

	p := &Providers{config: config, memory: newMemory(), hosts: map[string]*host{}}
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
			h.shut()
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
