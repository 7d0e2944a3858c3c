//go:build linux

package soak

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
)

var (
	seed       = flag.Uint64("seed", 1, "chooses the operations and the faults; their timing still varies")
	operations = flag.Int("operations", 600, "how many calls to make")
	workers    = flag.Int("workers", 12, "how many at a time")
	faults     = flag.Int("faults", 12, "how many cuts, freezes, restarts and kills")
)

// How much more the service may hold after the last round than before it.
const (
	spareGoroutines  = 5
	spareDescriptors = 1
	spareBytes       = 4 << 20
)

func TestSoak(t *testing.T) {
	w := newWorld(t)
	crew := make([]*worker, *workers)
	for number := range crew {
		crew[number] = newWorker(w, number)
	}
	start := time.Now()

	// A kill would hide a leak, so the last two rounds have one service.
	w.round(crew, 0, 2, true)
	w.round(crew, 1, 4, false)
	before := w.usageAtRest(crew[0], nil)
	w.round(crew, 2, 4, false)
	after := w.usageAtRest(crew[0], func(now serve.Usage) bool {
		return now.Goroutines <= before.Goroutines+spareGoroutines && now.Descriptors <= before.Descriptors+spareDescriptors &&
			now.LiveBytes <= before.LiveBytes+spareBytes
	})
	took := time.Since(start)

	if err := w.service().Close(); err != nil {
		t.Errorf("the service ended with %v", err)
	}
	for _, m := range w.machines {
		testhost.Eventually(t, m.isTidy)
		w.checkRuns(m)
	}
	for _, each := range crew {
		each.checkFiles()
	}

	t.Logf("seed %d: %d operations from %d workers in %v; the slowest took %v", *seed, *operations, *workers,
		took.Round(time.Second), w.slowest.Round(100*time.Millisecond))
	for _, what := range slices.Sorted(maps.Keys(w.tally)) {
		t.Logf("%6d  %s", w.tally[what], what)
	}
	t.Logf("at rest, before and after the last round: %d and %d goroutines, %d and %d descriptors, %.1f and %.1f MB live",
		before.Goroutines, after.Goroutines, before.Descriptors, after.Descriptors, float64(before.LiveBytes)/1e6, float64(after.LiveBytes)/1e6)
}

// round makes one part in so many of all operations and faults. The workers cause
// the faults themselves, so that all of them fall among operations however slow this computer is.
func (w *world) round(crew []*worker, number uint64, part int, kills bool) {
	random := rand.New(rand.NewPCG(*seed, 1000+number))
	plan := w.planFaults(random, *faults/part, kills)
	count := *operations / part
	var taken atomic.Int64
	var working sync.WaitGroup
	for _, each := range crew {
		working.Go(func() {
			for turn := int(taken.Add(1)); turn <= count && !w.t.Failed(); turn = int(taken.Add(1)) {
				for _, fault := range plan[(turn-1)*len(plan)/count : turn*len(plan)/count] {
					fault()
				}
				each.operate()
			}
		})
	}
	working.Wait()
	if w.t.Failed() {
		w.t.FailNow()
	}
}

// usageAtRest waits until the service, with one fresh link to each machine and a
// full cache, holds what is acceptable, or with nil the same twice running.
func (w *world) usageAtRest(resting *worker, acceptable func(serve.Usage) bool) (usage serve.Usage) {
	for _, m := range w.machines {
		m.relay.CutAfter(-1)
		m.relay.Cut()
	}
	for _, m := range w.machines {
		_, err := resting.run(m, "true", nil)
		w.must(errors.Join(err, resting.call(m, serve.Call{Operation: "prepare"})))
	}
	resting.fillCache()
	testhost.Eventually(w.t, func() (err error) {
		last := usage
		time.Sleep(500 * time.Millisecond)
		usage, err = w.service().Usage(w.t.Context())
		if err == nil && (usage.Goroutines != last.Goroutines || acceptable != nil && !acceptable(usage)) {
			err = fmt.Errorf("at rest the service holds too much: %+v", usage)
		}
		return err
	})
	return usage
}

// checkRuns compares the machine's own log of commands with what the service reported.
func (w *world) checkRuns(m *machine) {
	log, err := m.ReadFile(testhost.Project + "/runs")
	w.must(err)
	ran := map[string]int{}
	for id := range strings.FieldsSeq(log) {
		if ran[id]++; ran[id] == 2 {
			w.t.Errorf("%s: command %s ran twice", m.name, id)
		}
	}
	for id, should := range m.reported {
		if (ran[id] > 0) != should {
			w.t.Errorf("%s: command %s ran %d times, against what was reported", m.name, id, ran[id])
		}
	}
}
