package sshpool

import (
	"context"

	"golang.org/x/crypto/ssh"
)

// execOnTerminal stands for two requests: "pty-req" and "exec".
const execOnTerminal = "exec on a terminal"

// StartOnTerminal is Start with a pseudo-terminal, which closing the channel hangs
// up. If the server grants none the line runs without, and can tell with "test -t".
func (c *Conn) StartOnTerminal(ctx context.Context, line string) (*Channel, error) {
	if !c.single || c.main.neededPerson {
		return c.start(ctx, execOnTerminal, line)
	}
	// Where a link takes one channel at a time, a terminal is worth a login of its own.
	own, err := c.loginTwin(ctx)
	if err != nil {
		c.pool.config.Logger.Debug("no connection for a terminal", "machine", c.machine.Name, "reason", err)
		return c.start(ctx, execOnTerminal, line)
	}
	c.pool.mu.Lock()
	own.sessions++
	c.pool.mu.Unlock()
	return own.openChannel(ctx, execOnTerminal, line)
}

// requestTerminal does not wait for the answer, which would cost a round trip.
// The line sets the type and the size that it wants (RFC 4254, section 6.2).
func requestTerminal(session ssh.Channel) {
	_, _ = session.SendRequest("pty-req", false, ssh.Marshal(struct {
		Type                         string
		Columns, Rows, Width, Height uint32
		Modes                        string
	}{Type: "dumb", Columns: 80, Rows: 24, Modes: "\x00"})) // The next request meets the same error.
}
