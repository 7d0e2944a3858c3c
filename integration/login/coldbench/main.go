//go:build linux

// Command coldbench times a cold connect and one command, beside `ssh host true`.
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
	"slices"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

const (
	roundTrip = 40 * time.Millisecond
	runs      = 15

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

	fmt.Printf("Cold connect and `true` at %v RTT, median of %d\n%-8s %10s %10s %8s\n", roundTrip, runs, "route", "ssh", "dshremote", "ratio")
	for _, alias := range []string{"direct", "jump"} {
		var theirs, ours []time.Duration
		// The two take turns, so that both meet the same load. The first turn records host keys.
		for range 1 + runs {
			start := time.Now()
			if output, err := exec.Command("ssh", "-F", config, alias, "true").CombinedOutput(); err != nil {
				return fmt.Errorf("ssh: %w: %s", err, output)
			}
			theirs, start = append(theirs, time.Since(start)), time.Now()
			if err := connectAndRun(dir, machines.Machine{ID: alias, Name: alias, Destination: alias, SSHConfig: config}); err != nil {
				return err
			}
			ours = append(ours, time.Since(start))
		}
		a, b := median(theirs[1:]), median(ours[1:])
		fmt.Printf("%-8s %7d ms %7d ms %7.2fx\n", alias, a.Milliseconds(), b.Milliseconds(), float64(a)/float64(b))
	}
	return nil
}

// connectAndRun starts from nothing: ssh -G, the login, the command's end, and closing.
func connectAndRun(stateDir string, m machines.Machine) error {
	pool := sshpool.New(sshpool.Config{StateDir: stateDir})
	defer pool.Close()
	conn, err := pool.Connect(context.Background(), m)
	if err != nil {
		return err
	}
	channel, err := conn.Start(context.Background(), "true")
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, channel.Stdout())
	return errors.Join(err, channel.Close())
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
