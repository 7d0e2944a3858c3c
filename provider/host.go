package provider

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/localsh"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

var errClosed = jobs.FinalError{Cause: errorf(Unavailable, "dshremote is shutting down")}

// host is one machine, across its connections.
type host struct {
	providers *Providers
	machine   string // its id; "" is this computer
	folder    *jobs.Folder

	mu     sync.Mutex
	name   string
	links  []*link // the newest last; an older one still serves its jobs after an edit of the machine
	closed bool
}

func newHost(p *Providers, machine string) *host {
	folder := &jobs.Folder{Owner: p.config.Owner, Instance: p.instance, Lease: p.config.Lease}
	return &host{providers: p, machine: machine, folder: folder}
}

// link returns the current connection. It reads the registry every time, so
// that a change there takes effect at the next call.
func (h *host) link(ctx context.Context) (*link, error) {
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
	if h.closed {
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
	return current, nil
}

// session returns the resident shell of the current connection.
func (h *host) session(ctx context.Context) (*residence, error) {
	for retried := false; ; retried = true {
		current, err := h.link(ctx)
		if err != nil {
			return nil, err
		}
		on, err := current.session(ctx)
		if err == nil || retried || ctx.Err() != nil {
			return on, h.unavailable(ctx, err)
		}
		if current.settle(); !current.lost() {
			return nil, h.unavailable(ctx, err)
		}
	}
}

// ask runs a script that changes nothing, and so may be repeated on a new link.
func (h *host) ask(ctx context.Context, script string) (shell.Reply, error) {
	for retried := false; ; retried = true {
		on, err := h.session(ctx)
		if err != nil {
			return nil, err
		}
		reply, err := on.Call(ctx, script)
		if retried || !errors.Is(err, shell.ErrLost) {
			return reply, h.unavailable(ctx, err)
		}
		on.link.settle()
	}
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
	h.mu.Lock()
	h.closed = true
	links := h.links
	h.mu.Unlock()

	for _, l := range slices.Backward(links) {
		if err := l.finish(); err != nil {
			h.providers.config.Logger.Warn("could not tidy up; the lease will", "machine", h.machine, "error", err)
		}
		l.close()
	}
}

// pinned steers a job through the link that started it for as long as that
// lasts, even if the machine has been edited or removed since.
type pinned struct {
	host *host
	link *link
}

func (p pinned) Call(ctx context.Context, script string) (shell.Reply, error) {
	session := p.link.session
	if p.link.lost() {
		session = p.host.session
	}
	on, err := session(ctx)
	if err != nil {
		return nil, err
	}
	return on.Call(ctx, script)
}
