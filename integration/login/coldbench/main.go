//go:build linux

// Command coldbench times a cold connect, without and with a command, beside ssh.
// docs/machines.md explains the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

const (
	runs = 7

	command, answer = "echo here", "here\n"
)

func main() { timing.Main(run) }

func run(lab *timing.Lab) error {
	direct, err := lab.Start("direct", timing.RTT, testhost.Config{}, "")
	if err != nil {
		return err
	}
	jump, err := lab.Route("jump", 0, direct.Host, "ProxyJump direct")
	if err != nil {
		return err
	}
	fmt.Printf("\n| Cold at %v, median of %d | ssh and a command | Connect | Connect and a command |\n|---|---:|---:|---:|\n", timing.RTT, runs)
	return errors.Join(compare(lab, "Direct", direct), compare(lab, "One jump host", jump))
}

func compare(lab *timing.Lab, title string, route *timing.Route) error {
	var connects []time.Duration
	times, err := timing.Compare(runs, func() (time.Duration, error) {
		output, took, err := timing.Output(route.SSH(command))
		return took, check(output, err)
	}, func() (time.Duration, error) {
		start := time.Now()
		connected, err := connectAndRun(lab.Dir, route.Record)
		connects = append(connects, connected.Sub(start))
		return time.Since(start), err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	beside := func(ours time.Duration) string {
		return fmt.Sprintf("%s ms (%.2f× as fast)", timing.Milliseconds(ours), timing.Ratio(times[0], ours))
	}
	fmt.Printf("| %s | %s ms | %s | %s |\n", title, timing.Milliseconds(times[0]), beside(timing.Median(connects)), beside(times[1]))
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
	channel, err := conn.Start(context.Background(), command)
	if err != nil {
		return connected, err
	}
	return connected, errors.Join(check(io.ReadAll(channel.Stdout())), channel.Close())
}

func check(output []byte, err error) error {
	if err == nil && string(output) != answer {
		return fmt.Errorf("`%s` printed %q", command, output)
	}
	return err
}
