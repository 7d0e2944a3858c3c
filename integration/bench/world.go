//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
)

const far = 100 * time.Millisecond

// column is one way to reach the project, and the times that it took.
type column struct {
	title string
	rtt   time.Duration

	machine   *testhost.Machine // which holds the project
	dsh       *dsh.Install
	workspace string

	times map[string][]time.Duration // by step
}

// world makes the machines of all columns.
type world struct {
	lab    *timing.Lab
	kit    *dsh.Kit
	client *dsh.Client
	full   testhost.Config // a machine with all that helps
}

func newWorld(lab *timing.Lab) (*world, error) {
	kit, err := dsh.NewKit()
	if err != nil {
		return nil, err
	}
	lab.Defer(kit.Close)
	client, err := kit.BootClient()
	if err != nil {
		return nil, err
	}
	lab.Defer(client.Close)
	rg, err := lab.Ripgrep()
	return &world{lab, kit, client, testhost.Config{Shares: kit.Shares(), Programs: map[string]string{"rg": rg}}}, err
}

// local runs DSH on the machine that holds the project.
func (w *world) local(title string, install func(*testhost.Machine, string) (*dsh.Install, error)) (*column, error) {
	machine, err := testhost.Boot(w.full)
	if err != nil {
		return nil, err
	}
	w.lab.Defer(machine.Close)
	c := &column{title: title, machine: machine, workspace: testhost.Project, times: map[string][]time.Duration{}}
	c.dsh, err = install(machine, testhost.User)
	return c, err
}

// withPluginInUse gives the plugin a machine and a workspace, which each local call must be told from.
func (w *world) withPluginInUse(m *testhost.Machine, account string) (*dsh.Install, error) {
	in, err := w.kit.WithPlugin(m, account)
	if err != nil {
		return nil, err
	}
	idle, err := w.lab.Start("idle", 0, testhost.Config{}, "")
	if err != nil {
		return nil, err
	}
	const identity = testhost.Home + "/key"
	key, err := os.ReadFile(idle.IdentityFile)
	if err = errors.Join(err, m.WriteFile(account, identity, string(key), 0o600)); err == nil {
		_, err = in.AddWorkspace("idle", idle.Dest(), identity, testhost.Project)
	}
	return in, err
}

func (w *world) remoteColumns() (columns []*column, err error) {
	bare := testhost.Config{Hide: []string{"rg", "bwrap"}, SSHD: []string{"Subsystem sftp /bin/false"}}
	for at, way := range []struct {
		title  string
		rtt    time.Duration
		config testhost.Config
		reach  func(name string, rtt time.Duration, config testhost.Config) (*testhost.Machine, string, error)
	}{
		{"loopback", 0, w.full, w.direct},
		{"40 ms", timing.RTT, w.full, w.direct},
		{"100 ms", far, w.full, w.direct},
		{"100 ms, jump host", far, w.full, w.throughGate},
		{"100 ms, no rg, bwrap or SFTP", far, bare, w.direct},
	} {
		c := &column{title: way.title, rtt: way.rtt, dsh: w.client.Install, times: map[string][]time.Duration{}}
		if c.machine, c.workspace, err = way.reach(fmt.Sprint("box", at), way.rtt, way.config); err != nil {
			return nil, fmt.Errorf("%s: %w", way.title, err)
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// direct starts a machine, and gives the client its project as a workspace.
func (w *world) direct(name string, rtt time.Duration, config testhost.Config) (_ *testhost.Machine, workspace string, err error) {
	route, err := w.lab.Start(name, rtt, config, "")
	if err != nil {
		return nil, "", err
	}
	workspace, err = w.client.Connect(name, route.Host, route.Addr, testhost.Project)
	return route.Machine, workspace, err
}

// throughGate puts the delay before a jump host that stands beside the machine.
func (w *world) throughGate(name string, rtt time.Duration, config testhost.Config) (*testhost.Machine, string, error) {
	if _, _, err := w.direct("gate", rtt, testhost.Config{Hostname: "gate"}); err != nil {
		return nil, "", err
	}
	machine, workspace, err := w.direct(name, 0, config)
	if err == nil {
		_, err = w.client.CLI("machine", "edit", name, "--jump", "gate")
	}
	return machine, workspace, err
}
