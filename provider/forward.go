package provider

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
)

// The codes of forwarding.
const (
	// ForwardingForbidden: the server does not let this login reach the port.
	ForwardingForbidden Code = "FORWARDING_FORBIDDEN"
	// PortTaken: the local port cannot be had.
	PortTaken Code = "PORT_TAKEN"
	// PortShared: the machine's port is this computer's already, as with WSL, and needs no forward.
	PortShared Code = "PORT_SHARED"
)

// Forward carries connections from a loopback port of this computer to one of a machine.
type Forward struct {
	// LocalPort is the port that it listens on.
	LocalPort int

	providers *Providers
	machine   string
	port      int
	listeners []net.Listener
}

// Forward listens on localPort, or with 0 on a free one, once it knows that the
// machine allows forwarding. Nothing need listen there yet. The caller must call Serve.
func (p *Providers) Forward(ctx context.Context, machine string, localPort, port int) (*Forward, error) {
	if port < 1 || port > 65535 || localPort < 0 || localPort > 65535 {
		return nil, errorf(BadInput, "a port is a number from 1 to 65535")
	}
	f := &Forward{providers: p, machine: machine, port: port}
	conn, name, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, separate := conn.(transport.PortDialer); !separate && localPort == port {
		return nil, errorf(PortShared, "%s shares its ports with this computer, so localhost:%d reaches it already", name, port)
	}
	// Nothing listens on port 0, so asking for it disturbs no server. PermitOpen may still allow the real one.
	for _, probed := range []int{0, port} {
		var stream transport.Stream
		if stream, _, err = f.open(ctx, probed); err == nil {
			_ = stream.Close()
		}
		if CodeOf(err) != ForwardingForbidden {
			break
		}
	}
	if err != nil && !errors.Is(err, transport.ErrNobodyListens) {
		return nil, err
	}
	if err := f.listen(localPort); err != nil {
		return nil, errorf(PortTaken, "cannot listen on local port %d (%w): choose another, or 0 for any free one, as in 0:%d", localPort, err, port)
	}
	return f, nil
}

// listen takes both loopback addresses, because "localhost" may mean either.
func (f *Forward) listen(port int) error {
	first, err := listenOn("127.0.0.1", port)
	if err != nil {
		return err
	}
	f.listeners, f.LocalPort = []net.Listener{first}, first.Addr().(*net.TCPAddr).Port
	second, err := listenOn("::1", f.LocalPort)
	if err == nil {
		f.listeners = append(f.listeners, second)
	} else if spare, noIPv6 := listenOn("::1", 0); noIPv6 == nil {
		_, _ = spare.Close(), first.Close()
		return err
	}
	return nil
}

func listenOn(address string, port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(address, strconv.Itoa(port)))
	if wrapped, ok := errors.AsType[*net.OpError](err); ok {
		err = wrapped.Err
	}
	return listener, err
}

// Serve forwards until ctx ends, which gives nil, or the machine is removed. Then it
// closes the port and its connections. After a lost link the next connection logs in
// again. report, which may be nil, is told why a connection could not be carried.
func (f *Forward) Serve(parent context.Context, report func(error)) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	defer context.AfterFunc(f.providers.open, func() { stop(errClosed.Cause) })()
	var serving sync.WaitGroup
	for _, listener := range f.listeners {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		serving.Go(func() {
			for {
				local, err := listener.Accept()
				if errors.Is(err, net.ErrClosed) {
					return
				} else if err != nil {
					time.Sleep(50 * time.Millisecond) // Out of descriptors, until a connection ends.
					continue
				}
				serving.Go(func() {
					if err := f.carry(ctx, local.(*net.TCPConn)); CodeOf(err) == NotConfigured {
						stop(err)
					} else if err != nil && ctx.Err() == nil && report != nil {
						report(err)
					}
				})
			}
		})
	}
	serving.Wait()
	if parent.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

func (f *Forward) carry(ctx context.Context, local *net.TCPConn) error {
	defer local.Close()
	// Until both directions have ended well, closing resets, so that a cut does not pass for an end.
	_ = local.SetLinger(0)
	remote, conn, err := f.open(ctx, f.port)
	if err != nil {
		return err
	}
	defer remote.Close()

	// These end once the streams are closed. On a silent link that takes until the link is given up.
	clean := make(chan bool, 2)
	go func() {
		_, err := io.Copy(local, remote)
		clean <- err == nil && !lostSoon(conn) && local.CloseWrite() == nil
	}()
	go func() {
		_, err := io.Copy(remote, local)
		_ = remote.CloseWrite()
		// With io.EOF the server has closed, and its last words may still be on their way.
		clean <- err == nil || errors.Is(err, io.EOF)
	}()
	for range cap(clean) {
		select {
		case ok := <-clean:
			if !ok {
				return nil
			}
		case <-ctx.Done():
			return nil
		}
	}
	_ = local.SetLinger(-1)
	return nil
}

// lostSoon gives the transport a moment to notice a loss that a stream saw first.
func lostSoon(conn transport.Conn) bool {
	select {
	case <-conn.Done():
		return true
	case <-time.After(5 * time.Millisecond):
		return false
	}
}

// open tries once more if the link turns out to be dead.
func (f *Forward) open(ctx context.Context, port int) (transport.Stream, transport.Conn, error) {
	for retried := false; ; retried = true {
		conn, name, err := f.connect(ctx)
		if err != nil {
			return nil, nil, err
		}
		dialer, _ := conn.(transport.PortDialer)
		stream, err := cmp.Or[transport.PortDialer](dialer, sharedPorts{}).DialPort(ctx, port)
		switch {
		case err == nil:
			return stream, conn, nil
		case errors.Is(err, transport.ErrForwardingForbidden):
			return nil, nil, errorf(ForwardingForbidden, "cannot reach port %d of %s: %w. Its administrator can allow it: see AllowTcpForwarding, "+
				"DisableForwarding and PermitOpen in sshd_config, and the key's options in authorized_keys", f.port, name, err)
		case retried || ctx.Err() != nil || errors.Is(err, transport.ErrNobodyListens):
			return nil, nil, errorf(Unavailable, "cannot reach port %d of %s: %w", f.port, name, err)
		}
		lostSoon(conn)
	}
}

// connect starts no shell, so that a login which may only forward will do.
func (f *Forward) connect(ctx context.Context) (transport.Conn, string, error) {
	machine, err := f.providers.config.Machines.ByID(f.machine)
	if _, removed := errors.AsType[*machines.NotConfiguredError](err); removed {
		return nil, "", errorf(NotConfigured, "%w", err)
	}
	var conn transport.Conn
	if err == nil {
		conn, err = f.providers.config.Connect(ctx, machine)
	}
	if err != nil {
		return nil, "", errorf(Unavailable, "%w", err)
	}
	return conn, machine.Name, nil
}

// sharedPorts reaches a machine whose ports are this computer's.
type sharedPorts struct{}

func (sharedPorts) DialPort(ctx context.Context, port int) (transport.Stream, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("localhost", strconv.Itoa(port)))
	if err != nil {
		return nil, transport.ErrNobodyListens
	}
	return conn.(*net.TCPConn), nil
}
