// Package localsh is the transport to this computer, for paths outside any
// anchor. Going through sh here too keeps one implementation of everything.
package localsh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/provider/transport"
)

// Conn is always up.
type Conn struct{}

// Done never closes.
func (Conn) Done() <-chan struct{} { return nil }

// Start runs line in a session of its own, as sshd would.
func (Conn) Start(_ context.Context, line string) (transport.Channel, error) {
	command := exec.Command("/bin/sh", "-c", line)
	command.SysProcAttr = ownSession()
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	stderr, stderrErr := command.StderrPipe()
	err := errors.Join(stdinErr, stdoutErr, stderrErr)
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("local paths need /bin/sh (%w): name a machine, as in NAME:PATH", err)
	}
	// Cmd.Wait would close the pipes before we have read them.
	go func() { _, _ = command.Process.Wait() }()
	return &channel{stdin, stdout, stderr}, nil
}

// SFTP serves a client from within this process.
func (Conn) SFTP(context.Context) (*sftp.Client, func(bool), error) {
	near, far := net.Pipe()
	server, err := sftp.NewServer(far)
	if err != nil {
		return nil, nil, err
	}
	go func() { _ = server.Serve() }()
	client, err := sftp.NewClientPipe(near, near, sftp.UseConcurrentWrites(true))
	if err != nil {
		return nil, nil, errors.Join(err, far.Close())
	}
	return client, func(bool) { _ = far.Close(); _ = client.Close() }, nil
}

type channel struct {
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
}

func (c *channel) Stdin() io.WriteCloser { return c.stdin }
func (c *channel) Stdout() io.Reader     { return c.stdout }
func (c *channel) Stderr() io.Reader     { return c.stderr }

func (c *channel) Close() error {
	return errors.Join(c.stdin.Close(), c.stdout.Close(), c.stderr.Close())
}
