package dshremote

import (
	"context"
	"errors"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
	"github.com/dshremote/dshremote/sshpool"
)

// connectSSH reaches machines through the pool. Its results are equal for as
// long as they stand for the same link.
func connectSSH(pool *sshpool.Pool) func(context.Context, machines.Machine) (transport.Conn, error) {
	return func(ctx context.Context, m machines.Machine) (transport.Conn, error) {
		conn, err := pool.Connect(ctx, m)
		if err != nil {
			return nil, err
		}
		return SSHTransport(conn), nil
	}
}

// SSHTransport presents a pooled connection as the providers' transport.
func SSHTransport(conn *sshpool.Conn) transport.Conn { return sshTransport{conn} }

type sshTransport struct{ *sshpool.Conn }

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

func busyIfFull(err error) error {
	if errors.Is(err, sshpool.ErrFull) {
		return transport.ErrBusy
	}
	return err
}
