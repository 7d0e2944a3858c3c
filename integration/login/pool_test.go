//go:build linux

package login

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

// typist knows the password, and counts how often it is asked for.
type typist struct{ asked atomic.Int32 }

func (p *typist) Ask(context.Context, sshpool.Question) (sshpool.Answer, error) {
	p.asked.Add(1)
	return sshpool.Answer{Text: password}, nil
}

// pooled is a pool, and a machine behind a relay.
type pooled struct {
	*world
	pool     *sshpool.Pool
	registry *machines.Registry
	relay    *testhost.Relay
	typist   typist
	box      machines.Machine
}

func newPooled(t *testing.T, silence time.Duration) *pooled {
	t.Parallel()
	p := &pooled{world: newWorld(t)}
	p.config(withKey + "IdentityAgent none\n")
	p.registry, p.relay = machines.Open(p.dir), testhost.NewRelay(t, p.host.Addr, 0)
	p.pool = sshpool.New(sshpool.Config{StateDir: p.dir, Machines: p.registry, Prompter: &p.typist, Silence: silence})
	t.Cleanup(func() { p.check(p.pool.Close()) })
	p.box = p.register("box", p.relay.Addr)
	return p
}

func (p *pooled) register(name, destination string, jump ...string) machines.Machine {
	m, err := p.registry.Add(machines.Machine{Name: name, Destination: destination, Jump: jump, SSHConfig: p.path("config")})
	p.check(err)
	return m
}

func (p *pooled) connect(m machines.Machine) *sshpool.Conn {
	p.Helper()
	conn, err := p.pool.Connect(p.Context(), m)
	p.check(err)
	return conn
}

func (p *pooled) start(conn *sshpool.Conn, line string) *sshpool.Channel {
	p.Helper()
	channel, err := conn.Start(p.Context(), line)
	p.check(err)
	p.Cleanup(func() { _ = channel.Close() })
	return channel
}

// echo sends text through a cat, which goes on running.
func echo(channel *sshpool.Channel, text string) error {
	if _, err := fmt.Fprintln(channel.Stdin(), text); err != nil {
		return err
	}
	if got, err := bufio.NewReader(channel.Stdout()).ReadString('\n'); got != text+"\n" {
		return errors.Join(fmt.Errorf("got %q, want %q", got, text), err)
	}
	return nil
}

func (p *pooled) wantConnections(want int) {
	p.Helper()
	if got := p.relay.Connections(); got != want {
		p.Errorf("made %d connections, want %d", got, want)
	}
}

func TestFullConnectionGetsCompany(t *testing.T) {
	p := newPooled(t, 0)
	p.sshd("MaxSessions 2")
	conn := p.connect(p.box)
	for i := range 6 {
		p.check(echo(p.start(conn, "cat"), fmt.Sprint(i)))
	}
	p.wantConnections(3)
	if p.connect(p.box) != conn {
		t.Error("the connection was replaced")
	}
}

func TestCallersShareOnePromptAndQueueForOneSession(t *testing.T) {
	p := newPooled(t, 0)
	p.sshd("MaxSessions 1", "PubkeyAuthentication no", "PasswordAuthentication yes")
	_, release, err := p.connect(p.box).SFTP(t.Context())
	p.check(err)
	release(false) // Idle, it holds the only session.

	var callers sync.WaitGroup
	for i := range 30 {
		callers.Go(func() {
			conn, err := p.pool.Connect(t.Context(), p.box)
			var channel *sshpool.Channel
			if err == nil {
				channel, err = conn.Start(t.Context(), "cat")
			}
			if err == nil {
				err = errors.Join(echo(channel, fmt.Sprint(i)), channel.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	p.wantConnections(1)
	if asked := p.typist.asked.Load(); asked != 1 {
		t.Errorf("asked %d times", asked)
	}
}

func TestNoSessionAtAllIsAnError(t *testing.T) {
	p := newPooled(t, 0)
	p.sshd("MaxSessions 0")
	_, err := p.connect(p.box).Start(t.Context(), "true")
	p.expect(fmt.Sprint(err), "allows this login no session")
}

func TestMachinesShareTheirBastion(t *testing.T) {
	p := newPooled(t, 0)
	other := testhost.NewRelay(t, p.host.Addr, 0)
	first := p.connect(p.register("first", p.host.Addr, "box"))
	second := p.connect(p.register("second", other.Addr, "box"))
	for _, conn := range []*sshpool.Conn{first, second, p.connect(p.box)} {
		p.check(echo(p.start(conn, "cat"), "hello"))
	}
	p.wantConnections(1)

	p.relay.Cut()
	<-first.Done()
	<-second.Done()
}

func TestEditReplacesTheConnectionAfterItsLastChannel(t *testing.T) {
	p := newPooled(t, 0)
	old := p.connect(p.box)
	running := p.start(old, "cat")
	edit := func(change func(*machines.Machine)) *sshpool.Conn {
		m, err := p.registry.Edit("box", func(m *machines.Machine) error { change(m); return nil })
		p.check(err)
		return p.connect(m)
	}
	if edit(func(m *machines.Machine) { m.Color = "teal" }) != old {
		t.Error("a new colour replaced the connection")
	}
	moved := edit(func(m *machines.Machine) { m.Destination = p.host.Addr })
	if moved == old || p.connect(p.box) != moved {
		t.Error("the old address is still in use")
	}
	p.check(echo(running, "still here"))
	p.check(running.Close())
	<-old.Done()
}

func TestSilentLinkEndsAndTheNextCallReconnects(t *testing.T) {
	p := newPooled(t, 2*time.Second)
	conn := p.connect(p.box)
	idle := p.start(conn, "sleep 3; echo awake")
	output, err := io.ReadAll(idle.Stdout())
	p.check(err)
	p.expect(string(output), "awake")

	closed, abandoned := p.start(conn, "cat"), p.start(conn, "cat")
	p.relay.Freeze()
	time.AfterFunc(50*time.Millisecond, func() { _ = closed.Close() })
	if _, err := closed.Stdin().Write(make([]byte, 8<<20)); err == nil {
		t.Error("a write to a frozen link succeeded")
	}
	_, _ = io.Copy(io.Discard, abandoned.Stdout())
	<-conn.Done()
	state := p.pool.State(p.box.ID)
	p.expect(fmt.Sprint(state.Status, state.Reason), "offline", "silent for 2s")

	p.relay.Thaw()
	p.check(echo(p.start(p.connect(p.box), "cat"), "back"))
	p.expect(string(p.pool.State(p.box.ID).Status), "connected")
}

func TestSFTPClientsAreReusedUnlessBroken(t *testing.T) {
	p := newPooled(t, 0)
	conn := p.connect(p.register("behind", p.host.Addr, "box"))
	client, release, err := conn.SFTP(t.Context())
	p.check(err)
	content := strings.Repeat("0123456789abcdef", 1<<18)
	file, err := client.Create("/srv/app/big")
	p.check(err)
	_, err = file.ReadFrom(bytes.NewReader([]byte(content)))
	p.check(errors.Join(err, file.Close()))
	if got, _ := p.host.ReadFile("/srv/app/big"); got != content {
		t.Error("the upload differs")
	}
	release(false)

	again, release, err := conn.SFTP(t.Context())
	p.check(err)
	if again != client {
		t.Error("the idle client was not reused")
	}
	p.host.Sh(t, "mkfifo fifo")
	time.AfterFunc(50*time.Millisecond, func() { release(true) })
	if _, err := again.Open("/srv/app/fifo"); err == nil {
		t.Error("opened a FIFO that has no writer")
	}
}

func TestNextCallAfterAFailureTriesAtOnce(t *testing.T) {
	p := newPooled(t, 0)
	p.relay.Refuse()
	// Any pause that grew with the failures would use up this time.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for range 60 {
		_, err := p.pool.Connect(ctx, p.box)
		p.expect(fmt.Sprint(err), "connection refused")
	}
	p.check(p.relay.Accept())
	p.connect(p.box)
}

func TestBastionStaysLoggedInWhileItsTargetIsDown(t *testing.T) {
	p := newPooled(t, 0)
	gate, _ := p.bastion("gate")
	p.config("IdentityAgent none\nIdentityFile " + gate.IdentityFile)
	p.sshd("PasswordAuthentication yes")
	target := testhost.NewRelay(t, gate.Addr, 0)
	target.Refuse()
	behind := p.register("behind", target.Addr, "box")
	for range 3 {
		_, err := p.pool.Connect(t.Context(), behind)
		p.expect(fmt.Sprint(err), "tcp stage", "as the jump host sees them")
	}
	p.check(target.Accept())
	conn := p.connect(behind)
	target.Cut()
	<-conn.Done()
	p.connect(behind)
	p.wantConnections(1)
	if asked := p.typist.asked.Load(); asked != 1 {
		t.Errorf("asked %d times", asked)
	}
}

func TestRemovedMachineIsDisconnected(t *testing.T) {
	p := newPooled(t, 0)
	removed := make(chan string, 1)
	p.pool = sshpool.New(sshpool.Config{StateDir: p.dir, Removed: func(id string) { removed <- id }})
	conn := p.connect(p.box)
	running := p.start(conn, "cat")
	_, err := p.registry.Remove("box")
	p.check(err)
	p.expect(<-removed, p.box.ID)
	p.check(echo(running, "there is time to tidy up"))
	p.check(running.Close())
	<-conn.Done()
}

func TestLoginRefusedInsideAProxyCommandIsNotRepeated(t *testing.T) {
	p := newPooled(t, 0)
	p.config("IdentityAgent none\nHost inner\n ProxyCommand ssh -F $DIR/config -W %h:%p ssh://" + p.relay.Addr)
	inner := p.register("inner", "inner")
	for range 3 {
		_, err := p.pool.Connect(t.Context(), inner)
		p.expect(fmt.Sprint(err), "Permission denied")
	}
	p.wantConnections(1)
}
