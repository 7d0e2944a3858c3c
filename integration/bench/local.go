//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/dshremote/dshremote/integration/timing"
)

// localRounds is the most that the project's file names allow.
const localRounds = 9

// compareLocal finds what the plugin costs a local session. That is less than the computer's speed
// drifts from one session to the next, so two sessions run side by side and take each step in turn.
func compareLocal(stock, plugin *column, pairs int) error {
	rows := []struct {
		title         string
		steps         []step
		stock, plugin []time.Duration
		ratios        []float64
	}{{title: "the six steps together", steps: everydaySteps(1)}, {title: startUp, steps: []step{{name: startUp}}}}

	for pair := range pairs {
		fmt.Fprintf(os.Stderr, "local pair %d of %d\n", pair+1, pairs)
		clear(stock.times)
		clear(plugin.times)
		// Whichever goes second meets the tail of the other's work.
		order := [2]*column{stock, plugin}
		if err := sideBySide(order[pair%2], order[1-pair%2]); err != nil {
			return err
		}
		for at := range rows {
			row := &rows[at]
			without, with := stock.total(row.steps), plugin.total(row.steps)
			row.stock, row.plugin = append(row.stock, without), append(row.plugin, with)
			row.ratios = append(row.ratios, timing.Ratio(with, without))
		}
	}

	fmt.Printf("\n| A local session, %d pairs, ms | stock | with the plugin | Cost |\n|---|---:|---:|---:|\n", pairs)
	for _, row := range rows {
		fmt.Printf("| %s | %s | %s | %s |\n", row.title,
			timing.Milliseconds(timing.Median(row.stock)), timing.Milliseconds(timing.Median(row.plugin)), estimate(row.ratios))
	}
	return nil
}

func sideBySide(a, b *column) error {
	first, err := a.start()
	if err != nil {
		return err
	}
	defer first.Close()
	second, err := b.start()
	if err != nil {
		return err
	}
	defer second.Close()
	for round := 1; round <= localRounds; round++ {
		for _, step := range everydaySteps(round) {
			if err := errors.Join(first.take(step), second.take(step)); err != nil {
				return err
			}
		}
	}
	return errors.Join(first.Finish("Done."), second.Finish("Done."))
}

// estimate gives the mean of some ratios as a percentage over 1, and twice its standard error.
func estimate(ratios []float64) string {
	var mean, squares float64
	count := float64(len(ratios))
	for _, ratio := range ratios {
		mean += ratio / count
	}
	for _, ratio := range ratios {
		squares += (ratio - mean) * (ratio - mean)
	}
	return fmt.Sprintf("%+.1f%% ± %.1f", 100*(mean-1), 200*math.Sqrt(squares/(count-1)/count))
}
