package sshpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/jumphost"
	"github.com/dshremote/dshremote/machines"
)

const (
	defaultTimeout = 15 * time.Second
	// A ProxyCommand may first have to sign in or start a tunnel.
	defaultProxyTimeout = time.Minute
	// The server may be waiting for a push to be approved.
	approvalTimeout = 2 * time.Minute
	personTimeout   = 5 * time.Minute
)

// errTimeout wraps every silence of a server while connecting.
var errTimeout = errors.New("no answer")

// login takes one endpoint from nothing to a link. Its callbacks run one at a
// time, each while ssh.NewClientConn waits.
type login struct {
	*dialer
	endpoint machines.Endpoint
	hop      string

	ctx   context.Context // It ends with the caller's, the clock or the wire.
	abort context.CancelCauseFunc
	clock *time.Timer
	limit time.Duration // What the clock was last set to.

	stage      Stage
	stageStart time.Time
	wire       *wire
	known      *knownKeys
	hostKey    ssh.PublicKey // Set once it is accepted.
	banner     string
	auth       authentication
}

// login returns a link with a reference for the caller.
func (d *dialer) login(ctx context.Context, endpoint machines.Endpoint, hop string, via *link) (*link, error) {
	for _, note := range endpoint.Notes {
		// The log would repeat these harmless ones at every command.
		if d.trace != nil || strings.HasPrefix(note, "RemoteCommand") {
			d.report(Event{Hop: hop, Detail: note})
		}
	}
	known, err := d.pool.hostKeys.lookUp(endpoint)
	if err != nil {
		return nil, &Error{Stage: StageHostKey, Err: err}
	}
	if known.unreadable != nil {
		d.report(Event{Hop: hop, Detail: fmt.Sprintf("known hosts were passed over: %v", known.unreadable)})
	}
	var mismatch error
	for {
		l := &login{dialer: d, endpoint: endpoint, hop: hop, known: known, auth: authentication{prompts: map[string]int{}}}
		reached, err := l.run(ctx, via)
		if _, noTypeLeft := errors.AsType[*ssh.AlgorithmNegotiationError](err); noTypeLeft && mismatch != nil {
			return nil, mismatch
		}
		if !known.tryAnotherType(err) {
			return reached, err
		}
		mismatch = cmp.Or(mismatch, err)
	}
}

func (l *login) run(ctx context.Context, via *link) (*link, error) {
	l.ctx, l.abort = context.WithCancelCause(ctx)
	defer l.abort(nil)
	defer context.AfterFunc(l.pool.ctx, func() { l.abort(ErrClosed) })()
	l.clock = time.AfterFunc(time.Hour, func() { l.abort(errTimeout) })
	defer l.clock.Stop()

	if err := l.runKnownHostsCommand(nil); err != nil {
		return nil, &Error{Stage: StageConfig, Err: err}
	}
	l.stage, l.stageStart = StageTCP, time.Now()
	conn, way, err := l.dial(via)
	if err != nil {
		return nil, l.failure(err)
	}
	l.finish(way, StageHandshake)

	// The handshake takes no context. Closing the wire is what ends it.
	l.wire = &wire{Conn: conn, lost: l.abort}
	keepOpen := context.AfterFunc(l.ctx, func() { _ = conn.Close() })
	client, channels, requests, err := ssh.NewClientConn(l.wire, l.endpoint.Address(), l.clientConfig())
	if err != nil {
		return nil, l.failure(err)
	}
	l.clock.Stop()
	keepOpen()
	method := l.succeeded()
	reached, err := l.newLink(ssh.NewClient(client, channels, requests), via)
	if err == nil {
		l.finish(method, "")
		l.rememberSecrets()
	}
	return reached, err
}

func (l *login) dial(via *link) (conn net.Conn, way string, err error) {
	e := l.endpoint
	if e.ProxyCommand != "" {
		l.setClock(cmp.Or(e.Timeout, max(l.timeout(), defaultProxyTimeout)))
		// The line is not shown, as it may hold a token.
		conn, err := jumphost.Command(e.ProxyCommand)
		return conn, "ProxyCommand started", err
	}
	for try := 1; ; try++ {
		l.setClock(l.timeout())
		if via != nil {
			conn, err = jumphost.Through(l.ctx, via.client, e.Address())
			way = e.Address() + " from " + via.endpoint.Label
		} else if conn, err = jumphost.TCP(l.ctx, e.Network, e.Address(), e.BindAddress); err == nil {
			way = conn.RemoteAddr().String()
		}
		if err == nil || try >= e.Attempts || l.ctx.Err() != nil {
			return conn, way, err
		}
		l.clock.Stop()
		select {
		case <-time.After(time.Second): // As ssh does between its ConnectionAttempts.
		case <-l.ctx.Done():
		}
	}
}

func (l *login) clientConfig() *ssh.ClientConfig {
	e, secure := l.endpoint, ssh.SupportedAlgorithms()
	orElse := func(configured, fallback []string) []string {
		if configured == nil {
			return fallback
		}
		return configured
	}
	// Go's AES-GCM is twice as fast as its ChaCha20, which OpenSSH lists first.
	ciphers := orElse(e.Ciphers, secure.Ciphers)
	ciphers = preferring(ciphers, func(name string) bool { return strings.Contains(name, "-gcm@") })
	return &ssh.ClientConfig{
		Ciphers:           ciphers,
		KeyExchanges:      orElse(e.KeyExchanges, secure.KeyExchanges),
		MACs:              orElse(e.MACs, secure.MACs),
		User:              e.User,
		HostKeyAlgorithms: l.known.algorithms(),
		HostKeyCallback:   l.checkHostKey,
		BannerCallback:    l.showBanner,
		AuthCallback:      l.nextMethod,
	}
}

// preferring moves the wanted items to the front and otherwise keeps the order.
func preferring[T any](items []T, wanted func(T) bool) []T {
	others := slices.DeleteFunc(slices.Clone(items), wanted)
	first := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
	return append(first, others...)
}

// showBanner keeps the banner for the error, should the login fail. One with a
// link is shown at once, as some servers wait until a person has followed it.
func (l *login) showBanner(text string) error {
	if strings.Contains(text, "https://") && l.banner != text {
		l.note("the server says: %.2000s", text)
		l.auth.mayAwaitApproval = true
		l.restartClock()
	}
	l.banner = text
	return nil
}

func (l *login) timeout() time.Duration {
	return cmp.Or(l.endpoint.Timeout, l.pool.config.ConnectTimeout, defaultTimeout)
}

func (l *login) setClock(limit time.Duration) {
	l.limit = limit
	l.clock.Reset(limit)
}

func (l *login) restartClock() {
	if l.auth.mayAwaitApproval {
		l.setClock(max(approvalTimeout, l.timeout()))
	} else {
		l.setClock(l.timeout())
	}
}

// pause stops the clock while we wait for a person, an agent or a keyring.
func (l *login) pause() (resume func()) {
	l.clock.Stop()
	paused, stageStart := time.Now(), l.stageStart
	return func() {
		l.stageStart = stageStart.Add(time.Since(paused))
		l.restartClock()
	}
}

func (l *login) askPerson(question Question) (Answer, error) {
	defer l.pause()()
	return l.ask(l.ctx, l.endpoint, l.hop, question)
}

// finish reports the current stage and starts the next.
func (l *login) finish(detail string, next Stage) {
	l.report(Event{Stage: l.stage, Hop: l.hop, Detail: detail, Took: time.Since(l.stageStart)})
	l.stage, l.stageStart = next, time.Now()
}

func (l *login) note(format string, args ...any) {
	l.report(Event{Hop: l.hop, Detail: fmt.Sprintf(format, args...)})
}
