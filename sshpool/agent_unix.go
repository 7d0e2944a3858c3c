//go:build !windows

package sshpool

import (
	"context"
	"net"
)

func dialAgent(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", address)
}
