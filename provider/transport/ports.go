package transport

import (
	"context"
	"errors"
	"io"
)

// ErrForwardingForbidden means that the server does not let this login reach the port.
var ErrForwardingForbidden = errors.New("the server forbids port forwarding")

// ErrNobodyListens means that the machine was reached, and its port was not.
var ErrNobodyListens = errors.New("nothing listens there")

// PortDialer is a Conn that reaches the machine's own loopback ports. A Conn that is
// none shares its ports with this computer, as WSL does.
type PortDialer interface {
	DialPort(ctx context.Context, port int) (Stream, error)
}

// Stream is a TCP connection, whose directions end separately.
type Stream interface {
	io.ReadWriteCloser
	CloseWrite() error
}
