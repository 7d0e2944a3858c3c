// Package transport is the seam between the providers and the ways to reach a
// machine. A transport is anything that starts sh with three pipes.
package transport

import (
	"context"
	"errors"
	"io"

	"github.com/pkg/sftp"
)

// ErrBusy means that the machine allows no further channel now. The work then
// goes through the one shell that is open already.
var ErrBusy = errors.New("the machine allows no further channel")

// Conn is a logged-in machine. Its methods are safe for concurrent use.
type Conn interface {
	// Start hands one fixed line to the account's login shell. ctx bounds only
	// the start. Like SFTP, it gives ErrBusy rather than wait for other work to end.
	Start(ctx context.Context, line string) (Channel, error)

	// SFTP lends a pooled client until release is called. Releasing it with
	// broken set closes it, which frees every call that waits on it.
	SFTP(ctx context.Context) (client *sftp.Client, release func(broken bool), err error)

	// Done is closed once the link is lost or closed.
	Done() <-chan struct{}
}

// Channel is the three pipes of a started line. A lost link may look like a
// clean end of either stream, so callers frame what they read. They must drain
// both streams, which can share one window.
type Channel interface {
	Stdin() io.WriteCloser
	Stdout() io.Reader
	Stderr() io.Reader

	// Close frees blocked readers and writers, also on a silent link. It does
	// not end the process, which only sees its pipes close.
	Close() error
}
