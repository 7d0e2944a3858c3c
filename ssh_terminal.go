package dshremote

import (
	"context"

	"github.com/dshremote/dshremote/provider/transport"
	"github.com/dshremote/dshremote/sshpool"
)

var _ transport.Terminals = sshTransport{}

func (t sshTransport) StartOnTerminal(ctx context.Context, line string) (transport.Channel, error) {
	channel, err := t.Conn.StartOnTerminal(sshpool.NoQueue(ctx), line)
	if err != nil {
		return nil, busyIfFull(err)
	}
	return channel, nil
}
