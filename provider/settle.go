package provider

import (
	"context"
	"slices"

	"github.com/dshremote/dshremote/provider/transport"
)

// anyJob prints a line for each command that runs, or has left something running.
const anyJob = `section job; for job in "$folder"/job-*; do ! owned "$job" || echo running; done`

// Settle reports whether no command is left on a connection, and then closes its
// waiting shells. It is for a transport that lets go of a machine that is not in use.
func (p *Providers) Settle(ctx context.Context, machine string, conn transport.Conn) bool {
	h := p.host(machine)
	h.mu.Lock()
	links := slices.Clone(h.links)
	h.mu.Unlock()
	for _, l := range links {
		if l.conn != conn {
			continue
		}
		on, err := l.session(ctx)
		if err != nil {
			return false
		}
		if reply, err := on.Call(ctx, anyJob); err != nil || reply.Line("job") != "" {
			return false
		}
		l.warm.Drain()
	}
	return true
}
