package dshremote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dshremote/dshremote/internal/wsl"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

func (c *Client) newDistroPool(linger time.Duration) *wsl.Pool {
	return wsl.NewPool(wsl.Config{
		Machines: c.Machines, Linger: linger,
		Settle:  func(ctx context.Context, machine string, conn *wsl.Conn) bool { return c.Settle(ctx, machine, conn) },
		Removed: func(machine string) { c.Leave(machine) },
	})
}

// Locate is [provider.Providers.Locate], and also takes a path on a WSL share,
// such as \\wsl.localhost\Ubuntu\home\me, to its distribution.
func (c *Client) Locate(ctx context.Context, target string) (provider.Place, error) {
	name, file, onShare := machines.ParseShare(target)
	if !onShare {
		return c.Providers.Locate(ctx, target)
	}
	m, err := c.MachineOfDistro(ctx, name)
	if err != nil {
		return provider.Place{}, err
	}
	return c.Providers.Locate(ctx, m.Name+":"+file)
}

// MachineOfDistro returns the machine that is an installed distribution's default
// user, and records one if there is none.
func (c *Client) MachineOfDistro(ctx context.Context, name string) (machines.Machine, error) {
	if m, found, err := c.savedDistro(name); found || err != nil {
		return m, err
	}
	installed, err := wsl.List(ctx)
	if err != nil {
		return machines.Machine{}, err
	}
	at := slices.IndexFunc(installed, func(one wsl.Installed) bool { return strings.EqualFold(one.Name, name) })
	if at < 0 {
		return machines.Machine{}, fmt.Errorf("no WSL distribution is named %q: `dshremote machine distros` lists the installed ones", name)
	}
	name = installed[at].Name

	c.recording.Lock()
	defer c.recording.Unlock()
	if m, found, err := c.savedDistro(name); found || err != nil {
		return m, err
	}
	saved, err := c.Machines.List()
	if err != nil {
		return machines.Machine{}, err
	}
	return c.Machines.Add(machines.Machine{Name: machines.FreeName(name, saved), Destination: machines.Distro{Name: name}.String()})
}

func (c *Client) savedDistro(name string) (m machines.Machine, found bool, err error) {
	saved, err := c.Machines.List()
	for _, m := range saved {
		if distro, ok := m.Distro(); ok && distro.Same(machines.Distro{Name: name}) {
			return m, true, nil
		}
	}
	return m, false, err
}
