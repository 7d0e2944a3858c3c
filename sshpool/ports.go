package sshpool

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"

	"golang.org/x/crypto/ssh"
)

// Tunnel is a TCP connection that the server has made for us. It uses up no session.
type Tunnel struct {
	ssh.Channel
	release func()
}

// Close lets go of the link. A blocked reader waits for the server's answer, or for the link's end.
func (t *Tunnel) Close() error {
	defer t.release()
	return t.Channel.Close()
}

// DialLoopback connects to a port of the machine itself, over IPv4 or IPv6. The
// server's refusal is an *ssh.OpenChannelError.
func (c *Conn) DialLoopback(ctx context.Context, port int) (*Tunnel, error) {
	conn, err := c.main.client.DialContext(ctx, "tcp", net.JoinHostPort("localhost", strconv.Itoa(port)))
	// On Ubuntu, "localhost" names the IPv4 address only.
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok && refusal.Reason == ssh.ConnectionFailed {
		if second, secondErr := c.main.client.DialContext(ctx, "tcp", net.JoinHostPort("::1", strconv.Itoa(port))); secondErr == nil {
			conn, err = second, nil
		}
	}
	if err != nil {
		return nil, err
	}
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.main.references++
	return &Tunnel{conn.(ssh.Channel), sync.OnceFunc(c.main.release)}, nil
}
