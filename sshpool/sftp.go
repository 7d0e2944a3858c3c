package sshpool

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/pkg/sftp"
)

// Each idle client holds one of the server's sessions.
const maxIdleSFTP = 2

type sftpClient struct {
	*sftp.Client
	channel *Channel
}

// SFTP lends a client until release is called. Releasing it with broken set
// closes it, which frees every call that waits on it. Only the first release counts.
func (c *Conn) SFTP(ctx context.Context) (client *sftp.Client, release func(broken bool), err error) {
	lent := c.takeIdleSFTP()
	if lent == nil {
		if lent, err = c.startSFTP(ctx); err != nil {
			return nil, nil, err
		}
	}
	var once sync.Once
	return lent.Client, func(broken bool) { once.Do(func() { c.returnSFTP(lent, broken) }) }, nil
}

func (c *Conn) startSFTP(ctx context.Context) (*sftpClient, error) {
	channel, err := c.start(ctx, "subsystem", "sftp")
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, channel.Stderr()) }()

	keepOpen := context.AfterFunc(ctx, func() { _ = channel.Close() })
	client, err := sftp.NewClientPipe(channel.Stdout(), channel.Stdin(),
		sftp.UseConcurrentReads(true), sftp.UseConcurrentWrites(true), sftp.UseFstat(true))
	if !keepOpen() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		_ = channel.Close()
		return nil, fmt.Errorf("cannot start SFTP on %s: %w", c.main.endpoint.Label, err)
	}
	return &sftpClient{client, channel}, nil
}

func (c *Conn) takeIdleSFTP() *sftpClient {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	for len(c.idleSFTP) > 0 {
		idle := c.idleSFTP[0]
		c.idleSFTP = c.idleSFTP[1:]
		if !isClosed(idle.channel.ended) {
			return idle
		}
		_ = idle.channel.Close()
	}
	return nil
}

func (c *Conn) returnSFTP(lent *sftpClient, broken bool) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if broken || c.retired || len(c.idleSFTP) == maxIdleSFTP {
		_ = lent.channel.Close() // The client's own Close would wait for the peer.
		return
	}
	c.idleSFTP = append(c.idleSFTP, lent)
	c.pool.announceLocked() // A queued caller may want its session.
}

func (c *Conn) closeIdleSFTPLocked() {
	for _, idle := range c.idleSFTP {
		_ = idle.channel.Close()
	}
	c.idleSFTP = nil
}
