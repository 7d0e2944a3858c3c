package dshremote

import (
	"context"
	"errors"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/provider/transport"
	"github.com/dshremote/dshremote/sshpool"
)

// SSHTransport presents a pooled connection as the providers' transport.
func SSHTransport(conn *sshpool.Conn) transport.Conn { return sshTransport{conn} }

// Two of them are equal for as long as they stand for the same link.
type sshTransport struct{ *sshpool.Conn }

var _ interface {
	transport.Terminals
	transport.Brancher
	transport.PortDialer
} = sshTransport{}

func (t sshTransport) Start(ctx context.Context, line string) (transport.Channel, error) {
	channel, err := t.Conn.Start(sshpool.NoQueue(ctx), line)
	if err != nil {
		return nil, busyIfFull(err)
	}
	return channel, nil
}

func (t sshTransport) SFTP(ctx context.Context) (*sftp.Client, func(broken bool), error) {
	client, release, err := t.Conn.SFTP(sshpool.NoQueue(ctx))
	return client, release, busyIfFull(err)
}

func (t sshTransport) StartOnTerminal(ctx context.Context, line string) (transport.Channel, error) {
	channel, err := t.Conn.StartOnTerminal(sshpool.NoQueue(ctx), line)
	if err != nil {
		return nil, busyIfFull(err)
	}
	return channel, nil
}

func (t sshTransport) Branch(ctx context.Context) (transport.Conn, func(), error) {
	branch, release, err := t.Conn.Branch(ctx)
	if err != nil {
		return nil, nil, err
	}
	return SSHTransport(branch), release, nil
}

func (t sshTransport) DialPort(ctx context.Context, port int) (transport.Stream, error) {
	tunnel, err := t.DialLoopback(ctx, port)
	switch refusal, refused := errors.AsType[*ssh.OpenChannelError](err); {
	case err == nil:
		return tunnel, nil
	case !refused:
		return nil, err
	case refusal.Reason == ssh.ConnectionFailed:
		return nil, transport.ErrNobodyListens
	}
	return nil, transport.ErrForwardingForbidden
}

func busyIfFull(err error) error {
	if errors.Is(err, sshpool.ErrFull) {
		return transport.ErrBusy
	}
	return err
}
