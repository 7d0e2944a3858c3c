//go:build linux

package main

import (
	"strings"
	"testing"
	"time"
)

func TestRoundTripsAreTheGrowthOfTheMedianWithTheDelay(t *testing.T) {
	column := func(typical time.Duration) samples {
		s := samples{}
		for _, step := range append(stepsOfRound(1), firstStep, step{name: startUp}) {
			s[step.name] = []time.Duration{time.Hour, typical, 0}
		}
		return s
	}
	remote := map[time.Duration]samples{}
	for _, rtt := range rtts {
		remote[rtt] = column(30*time.Millisecond + 2*rtt)
	}
	var out strings.Builder

	if err := report(&out, column(20*time.Millisecond), remote); err != nil {
		t.Fatal(err)
	}

	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"| grep | 20 | 30 | 110 (2.0) | 230 (2.0) |", "210 ms, or 2.10 round trips"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, &out)
		}
	}
}
