//go:build linux

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/timing"
)

// report is a Markdown table, ready for docs/benchmarks.md. The first column is stock DSH.
func report(columns []*column) string {
	var table strings.Builder
	line := func(title string, cell func(*column) string) {
		fmt.Fprintf(&table, "| %-27s |", title)
		for _, c := range columns {
			fmt.Fprintf(&table, " %*s |", max(len(c.title), 11), cell(c))
		}
		table.WriteString("\n")
	}
	row := func(title string, steps ...step) {
		stock := columns[0].total(steps)
		line(title, func(c *column) string {
			took := c.total(steps)
			switch {
			case c == columns[0]:
				return timing.Milliseconds(took)
			case c.rtt == 0:
				return fmt.Sprintf("%s (%.2f×)", timing.Milliseconds(took), timing.Ratio(took, stock))
			}
			return fmt.Sprintf("%s (%.2f)", timing.Milliseconds(took), timing.Ratio(took-stock, c.rtt)/float64(len(steps)))
		})
	}

	line("ms", func(c *column) string { return c.title })
	line("---", func(*column) string { return "---:" })
	for _, s := range everydaySteps(1) {
		row(s.name, s)
	}
	row("**these six together**", everydaySteps(1)...)
	for _, s := range append(otherSteps(1), firstStep, step{name: startUp}) {
		row(s.name, s)
	}
	return "\nIn brackets: round trips a step over stock DSH, or with × the ratio to it.\n\n" + table.String()
}

// total adds up the medians of some steps.
func (c *column) total(steps []step) (sum time.Duration) {
	for _, s := range steps {
		sum += timing.Median(c.times[s.name])
	}
	return sum
}
