//go:build linux

// Command coldbench times a cold connect, without and with a command, beside `ssh host true`.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

const (
	roundTrip = 40 * time.Millisecond
	runs      = 11

	hostBlock = "Host %s\n HostName %s\n Port %s\n ProxyJump %s\n"
	// Algorithms are left at ssh's defaults.
	commonBlock = "Host *\n User %s\n IdentityFile %s\n IdentityAgent none\n UserKnownHostsFile %s\n StrictHostKeyChecking accept-new\n"
)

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
	dir, err := os.MkdirTemp("", "coldbench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	address, far, _ := net.SplitHostPort(relay.Addr)
	_, near, _ := net.SplitHostPort(host.Addr)
	config := filepath.Join(dir, "config")
	text := fmt.Sprintf(hostBlock+hostBlock+commonBlock, "direct", address, far, "none", "jump", address, near, "direct",
		host.Login, host.IdentityFile, filepath.Join(dir, "known_hosts"))
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return err
	}

	fmt.Printf("Cold connect at %v RTT: median of %d, and how many times as fast as ssh\n", roundTrip, runs)
	fmt.Printf("%-8s %14s %18s %18s\n", "route", "ssh host true", "connect", "connect and true")
	for _, alias := range []string{"direct", "jump"} {
		if err := compare(dir, machines.Machine{ID: alias, Name: alias, Destination: alias, SSHConfig: config}); err != nil {
			return err
		}
	}
	return nil
}

func compare(stateDir string, m machines.Machine) error {
	var theirs, connects, totals []time.Duration
	// The two take turns, so that both meet the same load.
	for range 1 + runs {
		start := time.Now()
		if output, err := exec.Command("ssh", "-F", m.SSHConfig, m.Destination, "true").CombinedOutput(); err != nil {
			return fmt.Errorf("ssh: %w: %s", err, output)
		}
		theirs, start = append(theirs, time.Since(start)), time.Now()
		connected, err := connectAndRun(stateDir, m)
		if err != nil {
			return err
		}
		connects, totals = append(connects, connected.Sub(start)), append(totals, time.Since(start))
	}
	// The first turn, which records the host keys, does not count.
	baseline := timing.Median(theirs[1:])
	beside := func(times []time.Duration) string {
		ours := timing.Median(times[1:])
		return fmt.Sprintf("%d ms (%.2fx)", ours.Milliseconds(), float64(baseline)/float64(ours))
	}
	fmt.Printf("%-8s %11d ms %18s %18s\n", m.Name, baseline.Milliseconds(), beside(connects), beside(totals))
	return nil
}

// connectAndRun starts from nothing: ssh -G, the login, the command's end, and closing.
func connectAndRun(stateDir string, m machines.Machine) (connected time.Time, err error) {
	pool := sshpool.New(sshpool.Config{StateDir: stateDir})
	defer pool.Close()
	conn, err := pool.Connect(context.Background(), m)
	if err != nil {
		return connected, err
	}
	connected = time.Now()
	channel, err := conn.Start(context.Background(), "true")
	if err != nil {
		return connected, err
	}
	_, err = io.Copy(io.Discard, channel.Stdout())
	return connected, errors.Join(err, channel.Close())
}
