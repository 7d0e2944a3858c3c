// Package dshremote works with files and commands on SSH machines and WSL
// distributions, with nothing installed there. It wires the providers to the user's
// machines, workspaces and connections; see package provider for what they do.
package dshremote

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/internal/wsl"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

// Options configure a [Client]. Only StateDir is required.
type Options struct {
	// StateDir holds machines, host keys and anchors. See DefaultStateDir.
	StateDir string

	// Prompter asks a person for passwords and codes. With nil, such logins fail.
	Prompter sshpool.Prompter

	// AskAboutHostKeys is as in sshpool.Config.
	AskAboutHostKeys bool

	Logger *slog.Logger

	// DistroLinger is how long an unused WSL distribution is held up. Zero means five minutes.
	DistroLinger time.Duration

	// ConnectTimeout is as in sshpool.Config.
	ConnectTimeout time.Duration

	// WarmShells, Lease, ReconnectWait and Limits are as in provider.Config.
	WarmShells    int
	Lease         time.Duration
	ReconnectWait time.Duration
	Limits        provider.Limits
}

// Client is everything that one process needs. It is safe for concurrent use.
type Client struct {
	*provider.Providers

	Machines *machines.Registry
	Anchors  *anchor.Store
	Pool     *sshpool.Pool

	distros   *wsl.Pool
	recording sync.Mutex // held while a distribution is made a machine
}

// Open connects to nothing and touches no file yet. The caller must close the client.
func Open(options Options) *Client {
	c := &Client{Machines: machines.Open(options.StateDir), Anchors: anchor.Open(options.StateDir)}
	c.Pool = sshpool.New(sshpool.Config{
		StateDir: options.StateDir, Machines: c.Machines, Prompter: options.Prompter, Logger: options.Logger,
		AskAboutHostKeys: options.AskAboutHostKeys, ConnectTimeout: options.ConnectTimeout,
		Removed: func(machine string) { c.Leave(machine) },
	})
	c.distros = c.newDistroPool(options.DistroLinger)
	c.Providers = provider.New(provider.Config{
		Machines: c.Machines, Anchors: c.Anchors, Connect: c.connect,
		WarmShells: options.WarmShells, Lease: options.Lease, ReconnectWait: options.ReconnectWait,
		Limits: options.Limits, StateDir: options.StateDir, Logger: options.Logger,
	})
	return c
}

// Close ends the client's commands and connections.
func (c *Client) Close() error {
	c.Providers.Close()
	c.distros.Close()
	return c.Pool.Close()
}

// DefaultStateDir is $DSH_HOME/dshremote, with DSH_HOME read as DSH reads it.
func DefaultStateDir() (string, error) {
	home := os.Getenv("DSH_HOME")
	if strings.TrimSpace(home) == "" {
		home = "~/.dsh"
	}
	home, err := machines.LocalPath(home)
	if err != nil {
		return "", fmt.Errorf("cannot find DSH's home (%w): set DSH_HOME", err)
	}
	return filepath.Join(home, "dshremote"), nil
}
