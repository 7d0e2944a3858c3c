package provider

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/lazy"
	"github.com/dshremote/dshremote/provider/internal/localsh"
	"github.com/dshremote/dshremote/provider/internal/presence"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

// lastTryTimeout bounds the reconnection by which a client that is closing ends its commands.
const lastTryTimeout = 3 * time.Second

var errClosed = jobs.FinalError{Cause: errorf(Unavailable, "dshremote is shutting down")}

// host is one machine, across its connections.
type host struct {
	providers *Providers
	machine   string // its id; "" is this computer
	folder    *jobs.Folder
	journal   *files.Journal
	presence  func() *presence.Record // nil if none can be kept
	outage    outage
	lastLogin atomic.Pointer[login]

	open context.Context // ends when the host takes no further link
	shut context.CancelFunc

	mu     sync.Mutex
	name   string
	links  []*link       // the newest last; an older one still serves its jobs after an edit of the machine
	linked chan struct{} // closed and replaced with each new link
}

func newHost(p *Providers, machine string) *host {
	h := &host{providers: p, machine: machine, linked: make(chan struct{})}
	h.open, h.shut = context.WithCancel(context.Background())
	// A save asks for its record within the wait, once it has noticed the loss and a try has timed out.
	h.folder = jobs.NewFolder(p.config.Lease, p.config.ReconnectWait+30*time.Second)
	h.journal = &files.Journal{Folder: h.folder.Path, Ask: h.ask, Later: h.later}
	h.presence = sync.OnceValue(h.announce)
	h.outage.redial = lazy.New(h.redial)
	return h
}

// announce lets the next client end our work on the machine, should we die.
func (h *host) announce() *presence.Record {
	config := h.providers.config
	if h.machine == "" || config.StateDir == "" || h.open.Err() != nil {
		return nil
	}
	record, err := presence.Announce(config.StateDir, h.machine, h.folder.Client)
	if err != nil {
		config.Logger.Debug("after a crash, only the lease would end our commands", "machine", h.machine, "error", err)
	}
	return record
}

// hold has a resident shell take our folder, after running first, and reap what dead clients left.
func (h *host) hold(ctx context.Context, resident shell.Caller, first string) (shell.Reply, error) {
	var dead []string
	record := h.presence()
	if record != nil {
		dead = record.Dead()
	}
	reply, err := resident.Call(ctx, first+h.folder.Hold()+jobs.Reap(dead))
	if err != nil {
		return nil, err
	}
	if h.folder.Held(reply); record != nil && h.folder.Path() != "" {
		record.Forget(dead)
	}
	return reply, nil
}

// holdAgain makes a new folder if something on the machine has removed ours.
func (h *host) holdAgain(ctx context.Context) error {
	_, err := despiteDrops(ctx, h, func(on *link) (shell.Reply, error) {
		resident, err := on.session(ctx)
		if err != nil {
			return nil, err
		}
		return h.hold(ctx, resident, "")
	})
	return err
}

// connect makes one try at the current connection. It reads the registry every
// time, so that a change there takes effect at the next call.
func (h *host) connect(ctx context.Context) (*link, error) {
	if h.open.Err() != nil {
		return nil, errClosed
	}
	if h.machine == "" {
		return h.adopt(localsh.Conn{}, machines.Machine{})
	}
	machine, err := h.providers.config.Machines.ByID(h.machine)
	if _, removed := errors.AsType[*machines.NotConfiguredError](err); removed {
		return nil, jobs.FinalError{Cause: errorf(NotConfigured, "%w", err)}
	}
	var conn transport.Conn
	if err == nil {
		conn, err = h.providers.config.Connect(ctx, machine)
	}
	if err != nil {
		return nil, errorf(Unavailable, "%w", err)
	}
	return h.adopt(conn, machine)
}

func (h *host) adopt(conn transport.Conn, machine machines.Machine) (*link, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open.Err() != nil {
		return nil, errClosed
	}
	h.name = machine.Name
	if at := slices.IndexFunc(h.links, func(l *link) bool { return l.conn == conn }); at >= 0 {
		return h.links[at], nil
	}
	h.links = slices.DeleteFunc(h.links, func(old *link) bool {
		lost := old.lost()
		if lost {
			go old.close()
		} else {
			go old.warm.Close()
		}
		return lost
	})
	current := newLink(h, conn)
	current.resident.Prepare()
	h.links = append(h.links, current)
	h.outage.end()
	close(h.linked)
	h.linked = make(chan struct{})
	return current, nil
}

// newest returns nil before the first link.
func (h *host) newest() *link {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.links) == 0 {
		return nil
	}
	return h.links[len(h.links)-1]
}

// relinked is closed when there is a newer link than now.
func (h *host) relinked() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.linked
}

// dropped reports whether the machine had a link, and lost it.
func (h *host) dropped() bool {
	last := h.newest()
	return last != nil && last.lost()
}

// unavailable names the machine in an error that is neither coded nor the caller's cancellation.
func (h *host) unavailable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || CodeOf(err) != "" {
		return err
	}
	return errorf(Unavailable, "cannot use %s: %w", h.label(), err)
}

func (h *host) label() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.name == "" {
		return "this computer"
	}
	return "machine " + h.name
}

// privateArea holds the private folders of all of this account's clients.
func (h *host) privateArea() string {
	return path.Dir(h.folder.Path())
}

func (h *host) close() {
	if h.dropped() && h.folder.HasJobs() {
		ctx, cancel := context.WithTimeout(WithoutWaiting(h.open), lastTryTimeout)
		_, _ = h.session(ctx) // Without a link, finish says so.
		cancel()
	}
	h.mu.Lock()
	h.shut()
	links := h.links
	h.mu.Unlock()

	tidied := len(links) == 0
	for _, l := range slices.Backward(links) {
		err := l.finish()
		if tidied = tidied || err == nil; !tidied && h.folder.HasJobs() {
			h.providers.config.Logger.Warn("could not end our commands; the next connection or the lease will", "machine", h.machine, "error", err)
		}
		l.close()
	}
	if record := h.presence(); record != nil {
		record.Close(tidied)
	}
}
