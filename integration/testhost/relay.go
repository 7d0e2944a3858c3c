//go:build linux

package testhost

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Relay is a TCP link on loopback that can be slow, cut, frozen or refused.
// It ends TCP on both sides, so it models delay but not loss or slow start.
// Its methods are safe for concurrent use.
type Relay struct {
	// Addr is the host and port to connect to in place of the target.
	Addr string

	target   string
	reserved int // a bound socket that keeps the port ours while we refuse
	running  sync.WaitGroup

	mu       sync.Mutex
	listener net.Listener // nil while refusing
	rtt      time.Duration
	thawed   chan struct{} // closed unless frozen
	links    context.Context
	cutLinks context.CancelFunc
	accepted int
	stranded []stranding
	cutIn    int // how many more bytes may reach the target; negative for any number
}

// StartRelay relays to target, adding rtt to each round trip. The caller must close it.
func StartRelay(target string, rtt time.Duration) (*Relay, error) {
	socket, port, err := reservePort()
	if err != nil {
		return nil, fmt.Errorf("reserve a port: %w", err)
	}
	r := &Relay{Addr: fmt.Sprintf("127.0.0.1:%d", port), target: target, reserved: socket, rtt: rtt, cutIn: -1, thawed: make(chan struct{})}
	close(r.thawed)
	r.links, r.cutLinks = context.WithCancel(context.Background())
	if err := r.Accept(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// reservePort binds a socket that never listens. Linux lets a listener share
// its port when both set SO_REUSEADDR, and hands that port to nobody else.
func reservePort() (socket, port int, err error) {
	socket, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, 0, err
	}
	var bound unix.Sockaddr
	if err = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err == nil {
		err = unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	}
	if err == nil {
		bound, err = unix.Getsockname(socket)
	}
	if err != nil {
		_ = unix.Close(socket)
		return 0, 0, err
	}
	return socket, bound.(*unix.SockaddrInet4).Port, nil
}

// SetRTT changes the added round-trip time, for open connections too.
func (r *Relay) SetRTT(rtt time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rtt = rtt
}

// Cut closes the open connections and drops the bytes under way.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cutLinks()
	r.links, r.cutLinks = context.WithCancel(context.Background())
}

// Freeze holds back all bytes, on new connections too, and closes nothing.
func (r *Relay) Freeze() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.frozenLocked() {
		r.thawed = make(chan struct{})
	}
}

// Thaw ends a Freeze and delivers what it held back.
func (r *Relay) Thaw() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frozenLocked() {
		close(r.thawed)
	}
}

func (r *Relay) frozenLocked() bool {
	select {
	case <-r.thawed:
		return false
	default:
		return true
	}
}

// Refuse makes new connections fail with "connection refused". Open ones go on.
func (r *Relay) Refuse() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener == nil {
		return
	}
	// A child that another test has just forked holds the socket too, so closing it is not enough.
	if socket, err := r.listener.(*net.TCPListener).SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RD) })
	}
	_ = r.listener.Close()
	r.listener = nil
}

// Accept ends a Refuse.
func (r *Relay) Accept() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener != nil {
		return nil
	}
	listener, err := net.Listen("tcp", r.Addr)
	if err != nil {
		return err
	}
	r.listener = listener
	r.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.admit(listener, client)
		}
	})
	return nil
}

// Connections counts the connections accepted so far.
func (r *Relay) Connections() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.accepted
}

// Close ends the relay and its connections, and waits for them.
func (r *Relay) Close() {
	r.Refuse()
	r.Cut()
	r.running.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = unix.Close(r.reserved)
	r.reserved = -1
}

func (r *Relay) admit(from net.Listener, client net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener != from { // Refuse overtook this connection
		_ = client.Close()
		return
	}
	r.accepted++
	links := context.WithValue(r.links, connectionNumber{}, r.accepted)
	r.running.Go(func() { r.link(links, client) })
}

func (r *Relay) link(ctx context.Context, client net.Conn) {
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	context.AfterFunc(ctx, func() { _ = client.Close() })

	// A real server learns of a connection after three one-way trips.
	oneWay, _ := r.conditions()
	if !r.await(ctx, time.Now().Add(3*oneWay)) {
		return
	}
	server, err := (&net.Dialer{}).DialContext(ctx, "tcp", r.target)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	var directions sync.WaitGroup
	for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
		// Deep enough that delay does not cap bandwidth, and bounded for a freeze.
		underWay := make(chan packet, 1024)
		directions.Go(func() { r.receive(ctx, from, underWay) })
		directions.Go(func() {
			if !r.deliver(ctx, underWay, to.(*net.TCPConn), to == server) {
				cut()
			}
		})
	}
	directions.Wait()
}

// packet is data under way; no data stands for the end of the stream.
type packet struct {
	data []byte
	due  time.Time
}

func (r *Relay) receive(ctx context.Context, from net.Conn, underWay chan<- packet) {
	buf := make([]byte, 64<<10)
	for {
		n, _ := from.Read(buf) // a TCP read gives either bytes or an error
		oneWay, _ := r.conditions()
		select {
		case underWay <- packet{bytes.Clone(buf[:n]), time.Now().Add(oneWay)}:
		case <-ctx.Done():
			return
		}
		if n == 0 {
			return
		}
	}
}

// deliver reports whether it passed on the whole stream.
func (r *Relay) deliver(ctx context.Context, underWay <-chan packet, to *net.TCPConn, toTarget bool) bool {
	for {
		select {
		case p := <-underWay:
			if !r.await(ctx, p.due) {
				return false
			}
			if len(p.data) == 0 {
				return to.CloseWrite() == nil
			}
			passing := p.data
			if toTarget {
				passing = passing[:r.ration(len(passing))]
			}
			if _, err := to.Write(passing); err != nil || len(passing) < len(p.data) {
				return false
			}
		case <-ctx.Done():
			return false
		}
	}
}

// await waits for a moment and then for a thaw. It reports false after a cut.
func (r *Relay) await(ctx context.Context, due time.Time) bool {
	if wait := time.Until(due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	_, thawed := r.conditions()
	select {
	case <-thawed:
	case <-ctx.Done():
	}
	r.awaitRescue(ctx)
	return ctx.Err() == nil
}

func (r *Relay) conditions() (oneWay time.Duration, thawed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rtt / 2, r.thawed
}
