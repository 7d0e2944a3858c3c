//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/provider"
)

const makeProject = `rm -rf ./*; perl -e 'for $p (1..50) { mkdir "package$p"; for $m (1..40) { mkdir "package$p/module$m"; open F, ">package$p/module$m/Component$_.test.tsx" for 1..50 } }'`

func printCalls(title string, times []time.Duration) {
	slowest := slices.Max(times)
	fmt.Printf("| %s | %d | %s | %s | %.1f |\n", title, len(times),
		timing.Milliseconds(timing.Median(times)), timing.Milliseconds(slowest), timing.Ratio(slowest, timing.RTT))
}

// statWhile stats a folder at least once, and then for as long as more says.
func (b bench) statWhile(more func(calls int) bool) (times []time.Duration, err error) {
	for len(times) == 0 || more(len(times)) {
		start := time.Now()
		info, err := b.Client.FS.Stat(context.Background(), provider.Target{Place: b.far.Place(testhost.Project)})
		if times = append(times, time.Since(start)); err != nil || info == nil || info.Type != provider.Directory {
			return nil, errors.Join(err, fmt.Errorf("the stat of a folder gave %+v", info))
		}
	}
	return times, nil
}

// smallCalls go through the client that is copying.
func (b bench) smallCalls() error {
	fmt.Printf("\n| Through the Go API, at %v | Calls | Median, ms | Slowest, ms | Slowest, in round trips |\n|---|---:|---:|---:|---:|\n", timing.RTT)
	idle, err := b.statWhile(func(calls int) bool { return calls <= 30 })
	if err != nil {
		return err
	}
	printCalls("A stat on an idle link", idle[1:]) // The first logs in.

	ctx := context.Background()
	for _, w := range bothWays(b.far) {
		from, to := b.ends("large", w)
		source, sourceErr := b.Client.Locate(ctx, from)
		destination, destinationErr := b.Client.Locate(ctx, to)
		if err := errors.Join(sourceErr, destinationErr); err != nil {
			return err
		}
		copied := make(chan error, 1)
		go func() { copied <- b.Client.FS.Copy(ctx, source, destination, provider.CopyOptions{}) }()
		times, err := b.statWhile(func(int) bool { return len(copied) == 0 })
		if err := errors.Join(err, <-copied, b.checkCopy("large", w)); err != nil {
			return err
		}
		printCalls("A stat while 256 MiB go "+w.String(), times)
	}
	return nil
}

// keystrokes types at a person's pace, so that the listing is refreshed meanwhile.
func (b bench) keystrokes() error {
	if _, err := b.there(makeProject); err != nil {
		return err
	}
	options := provider.CompleteOptions{Limit: 20, Excluded: []string{".git", "node_modules"}}
	var times []time.Duration
	for _, word := range []string{"c", "component37.test", "p12m30c4", "package7/module21/comp", "tsx"} {
		for end := 1; end <= len(word); end++ {
			start := time.Now()
			found, err := b.Client.FS.Complete(context.Background(), b.far.Place(testhost.Project), word[:end], options)
			if times = append(times, time.Since(start)); err != nil || len(found) == 0 {
				return errors.Join(err, fmt.Errorf("nothing completes %q", word[:end]))
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	printCalls("The first `@` search of 100,000 files", times[:1])
	printCalls("Each later keystroke", times[1:])
	return nil
}
