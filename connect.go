package dshremote

import (
	"context"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
	"github.com/dshremote/dshremote/sshpool"
)

// connect picks the machine's transport.
func (c *Client) connect(ctx context.Context, m machines.Machine) (transport.Conn, error) {
	if _, isDistro := m.Distro(); !isDistro {
		conn, err := c.Pool.Connect(ctx, m)
		if err != nil {
			return nil, err
		}
		return SSHTransport(conn), nil
	}
	conn, err := c.distros.Connect(ctx, m)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// State tells from memory where a machine's connection stands, whatever its transport.
func (c *Client) State(m machines.Machine) sshpool.State {
	if _, isDistro := m.Distro(); !isDistro {
		return c.Pool.State(m.ID)
	}
	switch state := c.distros.State(m); {
	case state.Starting:
		return sshpool.State{Status: sshpool.Connecting}
	case state.Connected:
		return sshpool.State{Status: sshpool.Connected}
	case state.Failure != nil:
		return sshpool.State{Status: sshpool.Offline, Reason: state.Failure}
	}
	return sshpool.State{Status: sshpool.Idle}
}
