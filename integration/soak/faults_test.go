//go:build linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
)

// fault strikes a machine. size lies between 0 and 1.
type fault struct {
	name   string
	strike func(w *world, m *machine, size float64)
}

var (
	serviceKill = fault{"service killed", func(w *world, _ *machine, _ float64) {
		w.serviceMu.Lock()
		defer w.serviceMu.Unlock()
		w.current.Kill()
		w.startService()
	}}

	linkFaults = []fault{
		{"link cut", func(_ *world, m *machine, _ float64) { m.relay.Cut() }},
		{"link cut within a request", func(_ *world, m *machine, size float64) { m.relay.CutAfter(int(size * 50_000)) }},
		{"link frozen", func(_ *world, m *machine, size float64) {
			m.relay.Freeze()
			time.Sleep(scale(silence*3/2, size))
			m.relay.Thaw()
		}},
		{"link silent, and its bytes delivered late", func(_ *world, m *machine, size float64) {
			defer m.relay.Strand()()
			time.Sleep(silence + time.Second + scale(time.Second, size))
		}},
		{"sshd restarted", restartServer},
	}
)

func scale(d time.Duration, size float64) time.Duration { return time.Duration(float64(d) * size) }

// restartServer takes every connection with it, as a restart of its container or cgroup would.
func restartServer(w *world, m *machine, size float64) {
	m.relay.Refuse()
	var pids []string
	for _, account := range []string{testhost.Root, testhost.User} {
		processes, _ := m.Processes(account)
		for _, process := range processes {
			if strings.HasPrefix(process.Command, "sshd") || strings.HasPrefix(process.Command, "/usr/sbin/dropbear") {
				pids = append(pids, fmt.Sprint(process.PID))
			}
		}
	}
	_, _ = m.Run(testhost.Root, "kill -KILL "+strings.Join(pids, " ")) // Some have ended by now.
	time.Sleep(scale(time.Second, size))
	if err := m.relay.Accept(); err != nil {
		w.t.Error(err)
	}
}

// planFaults deals from a shuffled deck, so that even a short soak meets every kind.
func (w *world) planFaults(random *rand.Rand, count int, kills bool) (plan []func()) {
	var deck []fault
	for range count {
		if len(deck) == 0 {
			if deck = append(deck, linkFaults...); kills {
				deck = append(deck, serviceKill)
			}
			random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		next, m, size := deck[0], w.machines[random.IntN(len(w.machines))], random.Float64()
		deck = deck[1:]
		plan = append(plan, func() {
			m.failing.Lock()
			defer m.failing.Unlock()
			w.count("fault: " + next.name)
			next.strike(w, m, size)
		})
	}
	return plan
}
