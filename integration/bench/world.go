//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

const near, far = 40 * time.Millisecond, 100 * time.Millisecond

// column is one way to reach the project, and the times that it took.
type column struct {
	title string
	rtt   time.Duration

	machine   *testhost.Machine // which holds the project
	dsh       *dsh.Install
	workspace string

	times map[string][]time.Duration // by step
}

// world holds the machines of all columns.
type world struct {
	kit     *dsh.Kit
	client  *dsh.Client
	closers []func()
}

func (w *world) close() {
	for _, closer := range slices.Backward(w.closers) {
		closer()
	}
}

// columns returns stock DSH first.
func (w *world) columns() (_ []*column, err error) {
	if w.kit, err = dsh.NewKit(); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.kit.Close)
	if w.client, err = w.kit.BootClient(); err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.client.Close)
	rg, err := os.ReadFile(filepath.Join(w.kit.RipgrepFolder(), "rg"))
	if err != nil {
		return nil, err
	}
	full := testhost.Config{Shares: w.kit.Shares(), Programs: map[string]string{"rg": string(rg)}}
	bare := testhost.Config{Hide: []string{"rg", "bwrap"}, SSHD: []string{"Subsystem sftp /bin/false"}}

	columns := []*column{
		{title: "stock"}, {title: "local, with the plugin"},
		{title: "loopback"}, {title: "40 ms", rtt: near}, {title: "100 ms", rtt: far},
		{title: "100 ms, jump host", rtt: far}, {title: "100 ms, no rg, bwrap or SFTP", rtt: far},
	}
	for at, setUp := range []func(*column) error{
		w.local(full, w.kit.Stock), w.local(full, w.kit.WithPlugin),
		w.remote(full, false), w.remote(full, false), w.remote(full, false),
		w.remote(full, true), w.remote(bare, false),
	} {
		columns[at].times = map[string][]time.Duration{}
		if err := setUp(columns[at]); err != nil {
			return nil, fmt.Errorf("%s: %w", columns[at].title, err)
		}
	}
	return columns, nil
}

func (w *world) host(config testhost.Config) (*testhost.Host, error) {
	host, err := testhost.Start(config)
	if err == nil {
		w.closers = append(w.closers, host.Close)
	}
	return host, err
}

// local runs DSH on the machine that holds the project.
func (w *world) local(config testhost.Config, install func(*testhost.Machine, string) (*dsh.Install, error)) func(*column) error {
	return func(c *column) error {
		host, err := w.host(config)
		if err != nil {
			return err
		}
		c.machine, c.workspace = host.Machine, testhost.Project
		c.dsh, err = install(host.Machine, testhost.User)
		return err
	}
}

// remote puts the column's delay before the machine, or before a jump host that stands beside it.
func (w *world) remote(config testhost.Config, jump bool) func(*column) error {
	return func(c *column) error {
		host, err := w.host(config)
		if err != nil {
			return err
		}
		c.machine, c.dsh = host.Machine, w.client.Install
		name := fmt.Sprint("box", len(w.closers))
		if !jump {
			addr, err := w.delayed(host, c.rtt)
			if err == nil {
				c.workspace, err = w.client.Connect(name, host, addr, testhost.Project)
			}
			return err
		}
		if err := w.addGate(c.rtt); err != nil {
			return err
		}
		if c.workspace, err = w.client.Connect(name, host, host.Addr, testhost.Project); err != nil {
			return err
		}
		_, err = w.client.CLI("machine", "edit", name, "--jump", "gate")
		return err
	}
}

func (w *world) addGate(rtt time.Duration) error {
	gate, err := w.host(testhost.Config{Hostname: "gate"})
	if err != nil {
		return err
	}
	addr, err := w.delayed(gate, rtt)
	if err == nil {
		_, err = w.client.Connect("gate", gate, addr, "/")
	}
	return err
}

// delayed returns an address that leads to host with a round-trip time.
func (w *world) delayed(host *testhost.Host, rtt time.Duration) (string, error) {
	if rtt == 0 {
		return host.Addr, nil
	}
	link, err := testhost.StartRelay(host.Addr, rtt)
	if err != nil {
		return "", err
	}
	w.closers = append(w.closers, link.Close)
	return link.Addr, nil
}
