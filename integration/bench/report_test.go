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
	for _, want := range []string{"| grep | 20.0 | 30.0 (1.50×) | 230 (2.10) |", "together** | 120 | 180 (1.50×) | 1380 (2.10) |"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, table)
		}
	}
}

func TestTheLocalCostComesWithItsUncertainty(t *testing.T) {
	// The mean is 1.02 and its standard error 0.01.
	if got, want := estimate([]float64{1.00, 1.00, 1.00, 1.04, 1.06, 1.02}), "+2.0% ± 2.1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
