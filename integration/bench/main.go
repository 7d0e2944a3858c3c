//go:build linux

// Bench times the agent's steps as the model sees them: through the plugin over
// links of several kinds, and on stock DeepSeek Harness beside the same files.
// docs/benchmarks.md explains the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
)

func main() {
	sessions := flag.Int("sessions", 5, "DSH sessions for each column")
	only := flag.String("only", "", "time only stock DSH and the columns whose title holds this")
	flag.Parse()
	if err := run(*sessions, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(sessions int, only string) error {
	if sessions < 1 {
		return fmt.Errorf("-sessions is %d; it must be at least 1", sessions)
	}
	var w world
	defer w.close()
	all, err := w.columns()
	if err != nil {
		return err
	}
	columns := all[:1]
	for _, c := range all[1:] {
		if strings.Contains(c.title, only) {
			columns = append(columns, c)
		}
	}
	// The columns take turns, so that a change in the computer's load reaches all alike.
	for i := range sessions {
		fmt.Fprintf(os.Stderr, "session %d of %d\n", i+1, sessions)
		for _, c := range columns {
			if err := c.addSession(); err != nil {
				return fmt.Errorf("%s: %w", c.title, err)
			}
		}
	}
	_, err = fmt.Print(report(columns))
	return err
}
