//go:build linux

// Command bench times the agent's steps as the model sees them: through the plugin
// over links of several kinds, and on stock DeepSeek Harness beside the same files.
// docs/benchmarks.md explains the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/integration/timing"
)

func main() {
	sessions := flag.Int("sessions", 4, "DSH sessions for each column; the local comparison gets twice as many")
	only := flag.String("only", "", "time only stock DSH and the columns whose title holds this")
	flag.Parse()
	timing.Main(func(lab *timing.Lab) error { return run(lab, *sessions, *only) })
}

func run(lab *timing.Lab, sessions int, only string) error {
	if sessions < 1 {
		return fmt.Errorf("-sessions is %d; it must be at least 1", sessions)
	}
	w, err := newWorld(lab)
	if err != nil {
		return err
	}
	stock, stockErr := w.local("stock", w.kit.Stock)
	local, localErr := w.local("local, with the plugin", w.withPluginInUse)
	remote, remoteErr := w.remoteColumns()
	if err := errors.Join(stockErr, localErr, remoteErr); err != nil {
		return err
	}
	remote = slices.DeleteFunc(remote, func(c *column) bool { return !strings.Contains(c.title, only) })
	if len(remote) > 0 {
		if err := compareColumns(append([]*column{stock}, remote...), sessions); err != nil {
			return err
		}
	}
	if strings.Contains(local.title, only) {
		return compareLocal(stock, local, 2*sessions)
	}
	return nil
}

// compareColumns has them take turns, so that a change in the computer's load reaches all alike.
func compareColumns(columns []*column, sessions int) error {
	for i := range sessions {
		fmt.Fprintf(os.Stderr, "session %d of %d\n", i+1, sessions)
		for _, c := range columns {
			if err := c.addSession(); err != nil {
				return err
			}
		}
	}
	_, err := fmt.Print(report(columns))
	return err
}
