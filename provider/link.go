package provider

import (
	"context"
	"errors"
	"time"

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

	// seated ends once the resident shell has a channel, which may be the only one,
	// and unseated once it has failed to start.
	seated, unseated context.Context
	seat, unseat     context.CancelFunc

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
	l := &link{host: h, conn: conn, opener: &shell.Opener{Conn: conn}, folder: h.folder}
	l.seated, l.seat = context.WithCancel(context.Background())
	l.unseated, l.unseat = context.WithCancel(context.Background())
	l.open, l.shut = context.WithCancel(context.Background())
	l.warm = shell.NewWarm(l.opener, files.LookLibrary+jobs.SupervisorLibrary, h.providers.config.WarmShells)
	l.warm.Prime = l.prime
	l.resident = setUp(l, l.moveIn)
	l.environment = setUp(l, l.logIn)
	l.hasSFTP = setUp(l, func(ctx context.Context) (bool, error) {
		if l.folder.Path() == "" {
			return false, nil
		}
		return files.ProbeSFTP(ctx, conn, l.folder.Path())
	})
	l.confinement = setUp(l, l.trySandboxes)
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
		if err != nil {
			l.unseat()
		}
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
	on.facts, err = l.probe(ctx, resident)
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

// keepsShells tells a client that stays for many commands from one that does one thing.
func (l *link) keepsShells() bool { return l.host.providers.config.WarmShells > 0 }

// takeShell returns a shell for one command, or nil if the resident must serve.
func (l *link) takeShell(ctx context.Context) (*shell.Shell, error) {
	if !l.keepsShells() && l.seated.Err() == nil {
		if early, err := l.earlyShell(ctx); early != nil || err != nil {
			return early, err
		}
	}
	if _, err := l.session(ctx); err != nil {
		return nil, err
	}
	waiting, err := l.warm.Take(ctx)
	if errors.Is(err, transport.ErrBusy) {
		return nil, nil
	}
	return waiting, err
}

// earlyShell starts the first command's shell while the resident one does, which saves a
// round trip. It gives nil, and its channel back, if that one has to start again.
func (l *link) earlyShell(ctx context.Context) (*shell.Shell, error) {
	movedIn := make(chan error, 1)
	go func() {
		_, err := l.session(ctx)
		movedIn <- err
	}()
	select {
	case <-l.seated.Done():
	case err := <-movedIn:
		return nil, err
	}
	early, err := l.warm.Take(ctx)
	if err != nil {
		return nil, <-movedIn
	}
	keep := context.AfterFunc(l.unseated, func() { _ = early.Close() })
	if err := <-movedIn; !keep() || err != nil {
		_ = early.Close()
		return nil, err
	}
	return early, nil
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
