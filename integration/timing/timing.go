// Package timing is what the benchmarks share.
package timing

import (
	"fmt"
	"slices"
	"time"
)

// Median is the middle of times, which must not be empty.
func Median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Compare returns each work's median time. The works take turns, so that a change
// in the computer's load reaches all alike, and their first turn does not count.
func Compare(runs int, works ...func() error) ([]time.Duration, error) {
	times := make([][]time.Duration, len(works))
	for range 1 + runs {
		for at, work := range works {
			start := time.Now()
			if err := work(); err != nil {
				return nil, err
			}
			times[at] = append(times[at], time.Since(start))
		}
	}
	medians := make([]time.Duration, len(works))
	for at := range works {
		medians[at] = Median(times[at][1:])
	}
	return medians, nil
}

// Milliseconds writes d for a table.
func Milliseconds(d time.Duration) string { return fmt.Sprintf("%.0f", d.Seconds()*1000) }
