package dshremote

import (
	"context"
	"errors"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/provider/transport"
)

var _ transport.PortDialer = sshTransport{}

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
