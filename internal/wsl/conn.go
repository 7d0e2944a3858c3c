package wsl

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/transport"
)

// holder tells what we need to know of the distribution, and then keeps it up: WSL
// stops one to which no wsl.exe is attached, whatever runs in it. The automount
// root is asked of wslpath, since a stale /mnt/c may stand beside the real one.
const holder = `PATH=/usr/bin:/bin:/run/current-system/sw/bin; exec 2>/dev/null; drive=$(wslpath -u C:/) && [ -d "$drive" ] || drive=; ` +
	`printf '%s\n' "$WSL_DISTRO_NAME" "$HOME" "$SHELL" "$drive"; read -r _`

var (
	errNoSFTP  = errors.New("a WSL distribution has no SFTP server")
	errStopped = errors.New("the distribution was stopped")
	errClosed  = errors.New("the connection to the distribution is closed")
)

// Conn holds a distribution up until it is closed. It is a transport.Conn.
type Conn struct {
	distro       machines.Distro
	distribution transport.Distribution
	traffic      atomic.Int64

	alive   context.Context // Its end ends every wsl.exe.
	end     context.CancelCauseFunc
	running sync.WaitGroup

	mu       sync.Mutex
	channels []*channel // those that may still be open, the holder first
}

// Dial starts the machine's distribution if it is stopped. ctx bounds only the start.
func Dial(ctx context.Context, m machines.Machine) (*Conn, error) {
	c := &Conn{}
	c.distro, _ = m.Distro()
	c.alive, c.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { c.end(context.Cause(ctx)) })()
	if err := c.hold(); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot start the WSL distribution %s: %w", c.distro.Name, err)
	}
	c.distribution.AutomountRoot = cmp.Or(m.AutomountRoot, c.distribution.AutomountRoot)
	return c, nil
}

func (c *Conn) hold() error {
	held, err := c.Start(c.alive, holder)
	if err != nil {
		return err
	}
	c.running.Go(func() { _, _ = io.Copy(io.Discard, held.Stderr()) })
	var name, drive string
	lines := bufio.NewScanner(held.Stdout())
	for _, fact := range []*string{&name, &c.distribution.Home, &c.distribution.Shell, &drive} {
		if !lines.Scan() {
			return cmp.Or(lines.Err(), errStopped)
		}
		*fact = lines.Text()
	}
	c.distribution.Name = cmp.Or(name, c.distro.Name)
	if path.IsAbs(drive) {
		c.distribution.AutomountRoot = path.Dir(strings.TrimSuffix(drive, "/"))
	}
	c.running.Go(func() {
		_, _ = io.Copy(io.Discard, held.Stdout())
		c.end(errStopped)
	})
	return nil
}

// Distribution answers from memory.
func (c *Conn) Distribution() transport.Distribution { return c.distribution }

// Start runs line in sh. A failure of wsl.exe shows as an error of the channel's output.
func (c *Conn) Start(_ context.Context, line string) (transport.Channel, error) {
	if !c.admit() {
		return nil, context.Cause(c.alive)
	}
	opened, err := open(c.alive, c.distro, line, &c.traffic)
	if err != nil {
		c.running.Done()
		return nil, err
	}
	go func() {
		defer c.running.Done()
		<-opened.exited
		<-opened.started
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.channels = append(c.openLocked(), opened)
	return opened, nil
}

func (c *Conn) admit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.alive.Err() != nil {
		return false
	}
	c.running.Add(1)
	return true
}

func (c *Conn) openLocked() (open []*channel) {
	for _, one := range c.channels {
		if !one.closed.Load() {
			open = append(open, one)
		}
	}
	return open
}

// inUse counts the channels that callers have not closed.
func (c *Conn) inUse() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.openLocked()) - 1
}

// SFTP always fails, so large files go through the shell.
func (*Conn) SFTP(context.Context) (*sftp.Client, func(bool), error) { return nil, nil, errNoSFTP }

// Done is closed once the distribution has stopped, or the Conn is closed.
func (c *Conn) Done() <-chan struct{} { return c.alive.Done() }

// Close returns once every wsl.exe has ended.
func (c *Conn) Close() {
	c.mu.Lock()
	c.end(errClosed)
	open := c.openLocked()
	c.mu.Unlock()
	for _, one := range open {
		_ = one.Close()
	}
	c.running.Wait()
}
