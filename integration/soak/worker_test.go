//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/provider"
)

// A call that takes this long has hung.
const hung = 3 * time.Minute

var (
	errHung = errors.New("the call hung")

	// A service does not wait for a machine that has never answered it.
	errFirstConnection = errors.New("a new service could not connect, and did nothing")
)

// worker makes one call at a time, and keeps the model of its own files.
type worker struct {
	*world
	number int
	random *rand.Rand
	calls  int
	files  map[place]*file
}

func newWorker(w *world, number int) *worker {
	return &worker{world: w, number: number, random: rand.New(rand.NewPCG(*seed, uint64(number))), files: map[place]*file{}}
}

// operation returns an error if the service did anything that the model does not allow.
type operation struct {
	name   string
	weight int // in a hundred
	do     func(*worker, *machine) error
}

var mix = []operation{
	{"write", 16, func(w *worker, m *machine) error { return w.write(m, 1+w.random.IntN(20_000)) }},
	{"write a large file", 2, func(w *worker, m *machine) error { return w.write(m, 300_000+w.random.IntN(1_000_000)) }},
	{"edit", 14, (*worker).edit},
	{"read", 22, (*worker).read},
	{"write a shared file", 4, (*worker).writeShared},
	{"read a shared file", 6, (*worker).readShared},
	{"list", 5, (*worker).list},
	{"search", 3, (*worker).search},
	{"command", 18, func(w *worker, m *machine) error { return w.command(m, 200, 0) }},
	{"command with pauses", 4, func(w *worker, m *machine) error { return w.command(m, 2000, 0.3) }},
	{"command with much output", 1, func(w *worker, m *machine) error { return w.command(m, 600_000, 0) }},
	{"command with input", 2, (*worker).commandWithInput},
	{"command cancelled", 3, (*worker).cancelledCommand},
}

func (w *worker) operate() {
	m, draw := w.machines[w.random.IntN(len(w.machines))], w.random.IntN(100)
	chosen := mix[0]
	for at := 0; draw >= 0; at++ {
		chosen, draw = mix[at], draw-mix[at].weight
	}
	start, service := time.Now(), w.service()
	err := chosen.do(w, m)
	w.count("operation: " + chosen.name)
	w.mu.Lock()
	w.slowest = max(w.slowest, time.Since(start))
	w.mu.Unlock()

	switch {
	case errors.Is(err, serve.ErrStopped) && w.service() != service:
		w.count("outcome: ended with the service")
	case errors.Is(err, errFirstConnection):
		w.count("outcome: " + err.Error())
		time.Sleep(time.Second)
	case err != nil:
		w.t.Errorf("worker %d, %s on %s: %.1000v", w.number, chosen.name, m.name, err)
	}
}

func (w *worker) call(m *machine, call serve.Call) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), hung, errHung)
	defer cancel()
	arguments := map[string]any{"workspace": m.Anchor, "policy": m.policy()}
	maps.Copy(arguments, call.Arguments)
	call.Arguments = arguments
	service := w.service()
	known := m.answered.Load() == service
	err := service.Do(ctx, call)
	if err == nil && call.Operation != "cancel" {
		m.answered.Store(service)
	} else if !known && says(err, provider.Unavailable, "cannot connect") {
		return errFirstConnection
	}
	return err
}

func (m *machine) policy() provider.Policy {
	if m.name != "debian" {
		return provider.Unconfined
	}
	return provider.Policy{Mode: provider.WorkspaceWrite, Workspace: m.Anchor}
}

func (w *worker) newID() string {
	w.calls++
	return fmt.Sprintf("%d.%d", w.number, w.calls)
}

func says(err error, code provider.Code, words string) bool {
	return provider.CodeOf(err) == code && strings.Contains(err.Error(), words)
}
