//go:build linux

// Command callbench times single calls through the Go API and the CLI, beside
// OpenSSH's client. docs/benchmarks.md explains the method.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

const (
	roundTrip = 40 * time.Millisecond
	runs      = 11

	makeFiles = `head -c 4096 /dev/urandom >small; head -c 33554432 /dev/urandom >large; mkdir many; cd many; seq 10000 | xargs touch`
	sshConfig = "Host box\n HostName %s\n Port %s\n User %s\n IdentityFile %s\n IdentityAgent none\n" +
		" UserKnownHostsFile %s/known_hosts\n StrictHostKeyChecking accept-new\n LogLevel error\n"
)

// bench is one machine, as ssh and as dshremote know it.
type bench struct {
	dir, config string
	clients     []*dshremote.Client
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	host, err := testhost.Start(testhost.Config{})
	if err != nil {
		return err
	}
	defer host.Close()
	relay, err := testhost.StartRelay(host.Addr, roundTrip)
	if err != nil {
		return err
	}
	defer relay.Close()
	dir, err := os.MkdirTemp("", "callbench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	b := &bench{dir: dir, config: filepath.Join(dir, "config")}
	defer b.close()
	address, port, _ := net.SplitHostPort(relay.Addr)
	_, err = host.Run(testhost.User, makeFiles)
	if err = errors.Join(err, os.WriteFile(b.config, fmt.Appendf(nil, sshConfig, address, port, host.Login, host.IdentityFile, dir), 0o600)); err != nil {
		return err
	}
	if err := errors.Join(b.library(), b.cli()); err != nil {
		return err
	}
	relay.SetRTT(0)
	return b.crowd()
}

// open returns a client with state of its own, and the project as an anchor.
func (b *bench) open(name string) (*dshremote.Client, string, error) {
	client := dshremote.Open(dshremote.Options{StateDir: filepath.Join(b.dir, name, "dshremote"), WarmShells: 3})
	b.clients = append(b.clients, client)
	machine, err := client.Machines.Add(machines.Machine{Name: "box", Destination: "box", SSHConfig: b.config})
	if err != nil {
		return client, "", err
	}
	workspace, err := client.AddWorkspace(context.Background(), provider.Place{Machine: machine.ID, Path: testhost.Project})
	return client, workspace, err
}

func (b *bench) close() {
	for _, client := range b.clients {
		_ = client.Close()
	}
}

func program(input []byte, argv ...string) func() error {
	return func() error {
		cmd := exec.Command(argv[0], argv[1:]...)
		if input != nil {
			cmd.Stdin = bytes.NewReader(input)
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %.300s", strings.Join(argv, " "), err, output)
		}
		return nil
	}
}

type row struct {
	name         string
	theirs, ours func() error
}

func printTable(theirs, ours string, runs int, rows ...row) error {
	fmt.Printf("\n| Median of %d, ms | %s | %s | Times as fast |\n|---|---:|---:|---:|\n", runs, theirs, ours)
	for _, r := range rows {
		times, err := timing.Compare(runs, r.theirs, r.ours)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Printf("| %s | %.1f | %.1f | %.2f |\n", r.name, times[0].Seconds()*1000, times[1].Seconds()*1000, float64(times[0])/float64(times[1]))
	}
	return nil
}

// work is one job, as a line for ssh, as arguments of the CLI, and as a call.
type work struct {
	name, line string
	args       []string
	input      []byte
	call       func(context.Context, *dshremote.Client, provider.Place, []byte) error
}

func in(dir provider.Place, name string) provider.Target {
	return provider.Target{Place: provider.Place{Machine: dir.Machine, Path: dir.Path + "/" + name}}
}

func reading(size, name string) work {
	return work{"read " + size, "cat /srv/app/" + name, []string{"read", "box:/srv/app/" + name}, nil,
		func(ctx context.Context, c *dshremote.Client, dir provider.Place, _ []byte) error {
			return c.FS.Read(ctx, in(dir, name), new(bytes.Buffer))
		}}
}

func writing(size string, content []byte) work {
	name := fmt.Sprint(len(content))
	return work{"write " + size, "cat >/srv/app/plain", []string{"write", "box:/srv/app/" + name}, content,
		func(ctx context.Context, c *dshremote.Client, dir provider.Place, content []byte) error {
			_, err := c.FS.Write(ctx, in(dir, name), bytes.NewReader(content), provider.WriteOptions{Policy: provider.Unconfined})
			return err
		}}
}

var works = []work{
	{"run `true`", "true", []string{"exec", "box:/srv/app", "--", "true"}, nil,
		func(ctx context.Context, c *dshremote.Client, dir provider.Place, _ []byte) error {
			_, err := c.Subprocess.Run(ctx, provider.Command{Dir: dir, Argv: []string{"true"}, Policy: provider.Unconfined})
			return err
		}},
	reading("4 KiB", "small"), writing("4 KiB", make([]byte, 4<<10)),
	reading("32 MiB", "large"), writing("32 MiB", make([]byte, 32<<20)),
	{"list 10,000 files", "ls -l /srv/app/many", []string{"ls", "box:/srv/app/many"}, nil,
		func(ctx context.Context, c *dshremote.Client, dir provider.Place, _ []byte) error {
			_, err := c.FS.ListDir(ctx, in(dir, "many"))
			return err
		}},
}

// through routes each call by the anchor, as the service does.
func (w work) through(client *dshremote.Client, workspace string) func() error {
	return func() error {
		dir, err := client.LocateFolder(workspace)
		if err != nil {
			return err
		}
		return w.call(context.Background(), client, dir, w.input)
	}
}

// library compares warm connections.
func (b *bench) library() error {
	client, workspace, err := b.open("library")
	ssh := func(input []byte, args ...string) func() error {
		return program(input, append([]string{"ssh", "-F", b.config, "-S", filepath.Join(b.dir, "master"), "box"}, args...)...)
	}
	if err = errors.Join(err, exec.Command("ssh", "-F", b.config, "-S", filepath.Join(b.dir, "master"), "-MNf", "box").Run()); err != nil {
		return err
	}
	defer func() { _ = ssh(nil, "-O", "exit")() }()
	var rows []row
	for _, w := range works {
		rows = append(rows, row{w.name, ssh(w.input, w.line), w.through(client, workspace)})
	}
	return printTable("ssh with ControlMaster, at 40 ms", "Go API", runs, rows...)
}

// cli compares whole programs, each with its login.
func (b *bench) cli() error {
	_, _, err := b.open("cli")
	if err = errors.Join(err, os.Setenv("DSH_HOME", filepath.Join(b.dir, "cli"))); err != nil {
		return err
	}
	var rows []row
	for _, w := range works {
		rows = append(rows, row{w.name, program(w.input, "ssh", "-F", b.config, "box", w.line), program(w.input, append([]string{"bin/dshremote"}, w.args...)...)})
	}
	return printTable("ssh, at 40 ms", "CLI", runs/2, rows...)
}

// crowd compares a client that knows one machine with one that knows many.
func (b *bench) crowd() error {
	alone, aloneWorkspace, aloneErr := b.open("alone")
	crowded, crowdedWorkspace, crowdedErr := b.open("crowded")
	err := errors.Join(aloneErr, crowdedErr)
	for n := 1; n < 100 && err == nil; n++ {
		var m machines.Machine
		m, err = crowded.Machines.Add(machines.Machine{Name: fmt.Sprint("other", n), Destination: fmt.Sprintf("other%d.invalid", n)})
		for project := 0; project < 11 && err == nil; project++ {
			_, err = crowded.Anchors.Create(anchor.Place{Machine: m.ID, Path: fmt.Sprint("/srv/project", project)})
		}
	}
	if err != nil {
		return err
	}
	var rows []row
	for _, w := range works[:3] {
		rows = append(rows, row{w.name, w.through(alone, aloneWorkspace), w.through(crowded, crowdedWorkspace)})
	}
	return printTable("1 machine, on loopback", "100 machines, 1,090 workspaces", 10*runs, rows...)
}
