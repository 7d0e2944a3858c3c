// Package jumphost gives a net.Conn to an SSH server: by TCP, through a jump
// host that is already logged in, or through a ProxyCommand. Chains follow from
// logging in over one connection and dialling the next through it.
//
// Whatever the way, closing the connection frees its blocked readers and
// writers at once, also when the link has gone silent.
package jumphost

import (
	"context"
	"fmt"
	"io"
	"net"

	"golang.org/x/crypto/ssh"
)

// TCP dials address. An empty bindAddress leaves the source address to the OS.
func TCP(ctx context.Context, network, address, bindAddress string) (net.Conn, error) {
	var dialer net.Dialer
	if bindAddress != "" {
		source, err := net.ResolveTCPAddr(network, net.JoinHostPort(bindAddress, "0"))
		if err != nil {
			return nil, fmt.Errorf("BindAddress %s: %w", bindAddress, err)
		}
		dialer.LocalAddr = source
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return acknowledgeAtOnce(conn), nil
}

// Through has the jump host resolve and dial address.
func Through(ctx context.Context, jumpHost *ssh.Client, address string) (net.Conn, error) {
	forwarded, err := jumpHost.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return bridge(forwarded, forwarded), nil
}

// bridge puts a pipe before a stream whose Close would wait for the peer. Each
// goroutine ends when its side of the stream or the pipe does.
func bridge(from io.Reader, to io.WriteCloser) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, from)
		_ = far.Close()
	}()
	go func() {
		_, _ = io.Copy(to, far)
		_ = to.Close()
		_, _ = io.Copy(io.Discard, far) // Writers must not block while the peer's last words are read.
	}()
	return near
}
