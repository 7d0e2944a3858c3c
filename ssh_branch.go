package dshremote

import (
	"context"

	"github.com/dshremote/dshremote/provider/transport"
)

var _ transport.Brancher = sshTransport{}

func (t sshTransport) Branch(ctx context.Context) (transport.Conn, func(), error) {
	branch, release, err := t.Conn.Branch(ctx)
	if err != nil {
		return nil, nil, err
	}
	return SSHTransport(branch), release, nil
}
