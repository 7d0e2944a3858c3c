//go:build unix

package provider

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/localsh"
	"github.com/dshremote/dshremote/provider/transport"
)

// tappedConn notes what its shells are sent, and holds that back until enough have started, as SSH does for a round trip.
type tappedConn struct {
	localsh.Conn
	started chan struct{}

	mu      sync.Mutex
	awaited int
	sent    []string
}

type tappedChannel struct {
	transport.Channel
	conn *tappedConn
}

type tappedInput struct {
	io.WriteCloser
	conn *tappedConn
}

func tappedLink(t *testing.T, config Config, awaited int) (*link, *tappedConn) {
	conn := &tappedConn{started: make(chan struct{}), awaited: awaited}
	p := New(config)
	on := newLink(p.host(""), conn)
	p.host("").links = []*link{on}
	t.Cleanup(p.Close)
	return on, conn
}

func (c *tappedConn) Start(ctx context.Context, line string) (transport.Channel, error) {
	channel, err := c.Conn.Start(ctx, line)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.awaited--; c.awaited == 0 {
		close(c.started)
	}
	return tappedChannel{channel, c}, err
}

// requests returns what has been sent, from the probe on.
func (c *tappedConn) requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.sent[slices.IndexFunc(c.sent, func(text string) bool { return strings.Contains(text, probeScript) }):])
}

func (c tappedChannel) Stdin() io.WriteCloser { return tappedInput{c.Channel.Stdin(), c.conn} }

func (i tappedInput) Write(data []byte) (int, error) {
	<-i.conn.started
	i.conn.mu.Lock()
	i.conn.sent = append(i.conn.sent, string(data))
	i.conn.mu.Unlock()
	return i.WriteCloser.Write(data)
}

func TestOneRequestProbesAMachineAndItsSandbox(t *testing.T) {
	on, conn := tappedLink(t, Config{WarmShells: 1}, 1)
	for range 2 {
		facts, err := on.inspect(t.Context())
		if err != nil || facts.System == "" || facts.Confinement == (Confinement{}) {
			t.Fatalf("got %+v, %v", facts, err)
		}
	}
	if requests := conn.requests(); len(requests) != 1 {
		t.Errorf("it took %d requests", len(requests))
	}
}

func TestAClientThatKeepsNoShellsTriesNoSandboxUnasked(t *testing.T) {
	on, conn := tappedLink(t, Config{}, 1)
	if _, err := on.session(t.Context()); err != nil {
		t.Fatal(err)
	}
	if requests := conn.requests(); len(requests) != 1 || strings.Contains(requests[0], "bwrap") {
		t.Errorf("it sent %q", requests)
	}
}

func TestTheFirstCommandsShellStartsAsSoonAsTheResidentHasItsChannel(t *testing.T) {
	on, conn := tappedLink(t, Config{}, 2)
	ctx, cancel := context.WithTimeout(t.Context(), setupTimeout)
	defer cancel()
	first, err := on.takeShell(ctx)
	if first == nil {
		_, _ = conn.Start(ctx, "true") // It frees the resident shell's writer.
		t.Fatalf("got no shell: %v", err)
	}
	_ = first.Close()
}
