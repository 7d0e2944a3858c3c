//go:build linux

// Bench times the agent's steps as the model sees them: through the plugin over
// links of several delays, and on stock DeepSeek Harness beside the same files.
// docs/benchmarks.md explains the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

var rtts = []time.Duration{0, 40 * time.Millisecond, 100 * time.Millisecond}

func main() {
	sessions := flag.Int("sessions", 5, "DSH sessions for each column")
	flag.Parse()
	if err := run(*sessions); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(sessions int) error {
	if sessions < 1 {
		return fmt.Errorf("-sessions is %d; it must be at least 1", sessions)
	}
	kit, err := dsh.NewKit()
	if err != nil {
		return err
	}
	defer kit.Close()
	host, err := testhost.Start(testhost.Config{Shares: kit.Shares()})
	if err != nil {
		return err
	}
	defer host.Close()
	link, err := testhost.StartRelay(host.Addr, 0)
	if err != nil {
		return err
	}
	defer link.Close()
	client, err := kit.BootClient()
	if err != nil {
		return err
	}
	defer client.Close()
	anchor, err := client.Connect("box", host, link.Addr, testhost.Project)
	if err != nil {
		return err
	}
	stockDSH, err := kit.Stock(host.Machine, testhost.User)
	if err != nil {
		return err
	}

	stock, remote := samples{}, map[time.Duration]samples{}
	for _, rtt := range rtts {
		remote[rtt] = samples{}
	}
	// The columns take turns, so that a change in the computer's load reaches all alike.
	for i := range sessions {
		fmt.Fprintf(os.Stderr, "session %d of %d\n", i+1, sessions)
		if err := stock.addSession(host.Machine, stockDSH, testhost.Project); err != nil {
			return fmt.Errorf("stock DSH: %w", err)
		}
		for _, rtt := range rtts {
			link.SetRTT(rtt)
			if err := remote[rtt].addSession(host.Machine, client.Install, anchor); err != nil {
				return fmt.Errorf("at %v: %w", rtt, err)
			}
		}
	}
	return report(os.Stdout, stock, remote)
}
