package sshpool

import (
	"context"
	"net"
	"path/filepath"
	"strings"

	"github.com/Microsoft/go-winio"
)

func dialAgent(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, agentListTimeout) // A busy pipe is retried until then.
	defer cancel()
	// ssh_config often spells the pipe with forward slashes.
	if pipe := filepath.FromSlash(address); strings.HasPrefix(pipe, `\\.\pipe\`) {
		return winio.DialPipeContext(ctx, pipe)
	}
	return new(net.Dialer).DialContext(ctx, "unix", address)
}
