package provider

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/environment"
	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/lazy"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

const (
	// setupTimeout bounds a shell's start, the user's rc files included.
	setupTimeout = 45 * time.Second

	// finishTimeout covers the two seconds that folder.sh gives commands to end.
	finishTimeout = 6 * time.Second
)

var errSlowShell = errors.New("it did not answer in time: check its load, and that it allows this account a session")

// link is what we keep on one connection. Each part is made when first needed.
type link struct {
	host   *host
	conn   transport.Conn
	opener *shell.Opener
	folder *jobs.Folder

	// seated is closed once the resident shell has a channel. It may be the only one.
	seated chan struct{}
	seat   func()

	resident    *lazy.Value[*residence]
	environment *lazy.Value[*environment.Environment]
	confinement *lazy.Value[Confinement]
	ripgrep     *lazy.Value[ripgrep]
	hasSFTP     *lazy.Value[bool]
	warm        *shell.Warm

	open context.Context
	shut context.CancelFunc
}

// residence is a resident shell that has probed its machine.
type residence struct {
	*shell.Resident
	link  *link
	facts Facts
}

func newLink(h *host, conn transport.Conn) *link {
	l := &link{host: h, conn: conn, opener: &shell.Opener{Conn: conn}, folder: h.folder, seated: make(chan struct{})}
	l.seat = sync.OnceFunc(func() { close(l.seated) })
	l.open, l.shut = context.WithCancel(context.Background())
	l.warm = shell.NewWarm(l.opener, files.LookLibrary+jobs.SupervisorLibrary, h.providers.config.WarmShells)
	l.resident = setUp(l, l.moveIn)
	l.environment = setUp(l, l.logIn)
	l.hasSFTP = setUp(l, func(ctx context.Context) (bool, error) {
		if l.folder.Path() == "" {
			return false, nil
		}
		return files.ProbeSFTP(ctx, conn, l.folder.Path())
	})
	l.confinement = setUp(l, func(ctx context.Context) (Confinement, error) {
		on, err := l.session(ctx)
		if err != nil {
			return Confinement{}, err
		}
		return confine.Probe(ctx, on, on.facts.System, on.facts.root)
	})
	l.ripgrep = setUp(l, func(ctx context.Context) (ripgrep, error) { return h.findRipgrep(ctx, l) })
	return l
}

func setUp[T any](l *link, build func(context.Context) (T, error)) *lazy.Value[T] {
	return lazy.New(func() (T, error) {
		ctx, cancel := context.WithTimeoutCause(l.open, setupTimeout, errSlowShell)
		defer cancel()
		value, err := build(ctx)
		if err != nil && errors.Is(context.Cause(ctx), errSlowShell) {
			err = errSlowShell
		}
		return value, err
	})
}

// moveIn tries again while our own shells hold every channel, or if it has learned
// how to get past an rc file.
func (l *link) moveIn(ctx context.Context) (*residence, error) {
	defer l.seat()
	for replaced := false; ; {
		on, err := l.startResident(ctx)
		switch {
		case errors.Is(err, transport.ErrBusy):
			l.warm.Drain()
			time.Sleep(50 * time.Millisecond)
		case shell.Replaced(err) && !replaced:
			replaced = true
			l.warm.Drain()
		default:
			return on, err
		}
	}
}

func (l *link) startResident(ctx context.Context) (*residence, error) {
	resident, err := l.opener.OpenResident(ctx, files.Library+jobs.ControlLibrary+jobs.TerminalLibrary, l.seat)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(l.open, resident.Close)
	on := &residence{Resident: resident, link: l}
	reply, err := l.host.hold(ctx, resident, probeScript)
	if err == nil {
		on.facts, err = parseFacts(reply)
	}
	if _, explained := errors.AsType[*shell.StartError](err); !explained && errors.Is(err, shell.ErrLost) {
		if l.settle(); !l.lost() {
			err = &shell.StartError{Cause: errors.New("it ended at once")}
		}
	}
	if err != nil {
		resident.Close()
		return nil, err
	}
	return on, nil
}

// session returns the resident shell, and starts another if that one has ended.
func (l *link) session(ctx context.Context) (*residence, error) {
	l.resident.ForgetIf((*residence).Ended)
	return l.resident.Get(ctx)
}

// takeShell returns a shell for one command, or nil if the resident must serve.
func (l *link) takeShell(ctx context.Context) (*shell.Shell, error) {
	if _, err := l.session(ctx); err != nil {
		return nil, err
	}
	waiting, err := l.warm.Take(ctx)
	if errors.Is(err, transport.ErrBusy) {
		return nil, nil
	}
	return waiting, err
}

func (on *residence) bulk() files.Bulk {
	return files.Bulk{Conn: on.link.conn, Resident: on, HasSFTP: on.link.hasSFTP.Get}
}

func (l *link) lost() bool {
	select {
	case <-l.conn.Done():
		return true
	default:
		return l.open.Err() != nil
	}
}

// settle gives the transport a moment to notice a loss that a shell saw first.
func (l *link) settle() {
	select {
	case <-l.conn.Done():
	case <-time.After(20 * time.Millisecond):
	}
}

// finish ends the jobs and removes the private folder.
func (l *link) finish() error {
	if l.folder.Path() == "" {
		return nil
	}
	if l.lost() {
		return shell.ErrLost
	}
	ctx, cancel := context.WithTimeout(l.open, finishTimeout)
	defer cancel()
	on, err := l.session(ctx)
	if err == nil {
		_, err = on.Call(ctx, l.folder.Finish())
	}
	return err
}

func (l *link) close() {
	l.shut()
	l.warm.Close()
	if on, ok := l.resident.Peek(); ok {
		on.Close()
	}
}
