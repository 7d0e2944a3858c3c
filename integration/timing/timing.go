// Package timing is what the benchmarks share: their machines, and how work is
// timed beside a baseline. docs/benchmarks.md explains the method.
package timing

import (
	"fmt"
	"slices"
	"time"
)

// Work does a job once and says how long that took. It fails on a wrong result,
// which it checks after it has stopped the clock.
type Work func() (time.Duration, error)

// Time returns how long do takes.
func Time(do func() error) (time.Duration, error) {
	start := time.Now()
	err := do()
	return time.Since(start), err
}

// Median is the middle of times, which must not be empty.
func Median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Compare returns each work's median time. The works take turns, so that a change
// in the computer's load reaches all alike.
func Compare(runs int, works ...Work) ([]time.Duration, error) {
	times := make([][]time.Duration, len(works))
	for range runs {
		for at, work := range works {
			took, err := work()
			if err != nil {
				return nil, err
			}
			times[at] = append(times[at], took)
		}
	}
	medians := make([]time.Duration, len(works))
	for at := range works {
		medians[at] = Median(times[at])
	}
	return medians, nil
}

// Row is one job, done in two ways.
type Row struct {
	Name           string
	Runs           int
	Baseline, Ours Work
}

// Table compares the rows, and prints them in Markdown under the titles of the two ways.
func Table(baseline, ours string, rows ...Row) error {
	fmt.Printf("\n| Median, ms | Runs | %s | %s | Times as fast |\n|---|---:|---:|---:|---:|\n", baseline, ours)
	for _, row := range rows {
		times, err := Compare(row.Runs, row.Baseline, row.Ours)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
		fmt.Printf("| %s | %d | %s | %s | %.2f |\n", row.Name, row.Runs, Milliseconds(times[0]), Milliseconds(times[1]), Ratio(times[0], times[1]))
	}
	return nil
}

// Ratio is how many times a holds b.
func Ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// Milliseconds writes d for a table, with a decimal where that is more than a thousandth of it.
func Milliseconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}
