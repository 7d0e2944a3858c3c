package sshpool

import "context"

// Branch logs in once more, by the same route and to the same host key, for bulk
// that small calls should not queue behind. It never asks a person: where it
// would have to, it gives ErrFull. The branch ends with its last channel after release.
func (c *Conn) Branch(ctx context.Context) (branch *Conn, release func(), err error) {
	p := c.pool
	p.mu.Lock()
	cannot := c.cannotGrow
	p.mu.Unlock()
	if cannot {
		return nil, nil, ErrFull
	}
	twin, err := c.loginTwin(ctx)
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		c.cannotGrow = c.cannotGrow || isRefusal(err)
		return nil, nil, err
	}
	branch = newConn(c.machine, twin)
	return branch, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		branch.retireLocked()
	}, nil
}
