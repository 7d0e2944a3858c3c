//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRoundTripsAreWhatTheMedianAddsToStock(t *testing.T) {
	taking := func(typical, rtt time.Duration) *column {
		c := &column{rtt: rtt, times: map[string][]time.Duration{}}
		for _, s := range slices.Concat(everydaySteps(1), otherSteps(1), []step{firstStep, {name: startUp}}) {
			c.times[s.name] = []time.Duration{time.Hour, typical, 0}
		}
		return c
	}

	table := report([]*column{taking(20*time.Millisecond, 0), taking(30*time.Millisecond, 0), taking(230*time.Millisecond, far)})

	got := strings.Join(strings.Fields(table), " ")
	for _, want := range []string{"| grep | 20 | 30 (1.50×) | 230 (2.10) |", "together** | 120 | 180 (1.50×) | 1380 (2.10) |"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, table)
		}
	}
}
