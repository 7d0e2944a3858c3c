//go:build linux

package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// report prints a Markdown table, ready for docs/benchmarks.md.
func report(out io.Writer, stock samples, remote map[time.Duration]samples) error {
	var table strings.Builder
	line := func(title string, cells []string) {
		fmt.Fprintf(&table, "| %-27s |", title)
		for _, cell := range cells {
			fmt.Fprintf(&table, " %13s |", cell)
		}
		table.WriteString("\n")
	}
	row := func(title string, steps ...string) {
		cells := []string{milliseconds(stock.mean(steps...))}
		for _, rtt := range rtts {
			took := remote[rtt].mean(steps...)
			cell := milliseconds(took)
			if rtt > 0 {
				cell += fmt.Sprintf(" (%.1f)", float64(took-remote[0].mean(steps...))/float64(rtt))
			}
			cells = append(cells, cell)
		}
		line(title, cells)
	}

	heads, rules := []string{"stock, local"}, []string{"---:"}
	for _, rtt := range rtts {
		heads, rules = append(heads, fmt.Sprintf("%d ms RTT", rtt.Milliseconds())), append(rules, "---:")
	}
	line("ms (round trips)", heads)
	line("---", rules)
	var names []string
	for _, step := range append(stepsOfRound(1), firstStep) {
		names = append(names, step.name)
		row(step.name, step.name)
	}
	row("**mean of these steps**", names...)
	row(startUp, startUp)

	slowest := rtts[len(rtts)-1]
	extra := remote[slowest].mean(names...) - stock.mean(names...)
	_, err := fmt.Fprintf(out, "\n%s\nAt %d ms RTT the mean step takes %s ms, or %.2f round trips, longer than on stock local DSH.\n",
		&table, slowest.Milliseconds(), milliseconds(extra), float64(extra)/float64(slowest))
	return err
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.0f", d.Seconds()*1000) }
