package jobs

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const (
	// inFlight is how long we allow for bytes to pass between us and the terminal.
	inFlight = 2 * time.Second

	// longestMemory bounds how long an answer stands for a terminal that stays silent.
	longestMemory = time.Second
)

// ErrKillsShell refuses a SIGKILL for the terminal's own command.
var ErrKillsShell = errors.New("refusing to SIGKILL the terminal shell; terminate the terminal session instead")

// Foreground is the process group that has a terminal. The zero value means none.
type Foreground struct {
	Group int `json:"processGroupId"`

	// Waiting means that it waits for input, and that all it printed before has been passed on.
	Waiting bool `json:"inputWaiting"`
}

// traffic counts what has passed a terminal, in writes.
type traffic struct{ inputs, outputs int }

// watch follows a terminal's traffic, so that DSH's 20 questions a second about
// the foreground rarely need the machine.
type watch struct {
	asking sync.Mutex // taken before mu

	mu        sync.Mutex
	traffic   traffic
	lastInput time.Time
	lastByte  time.Time
	answered  bool // there has been output since the last input

	awaited string // the record that the inspection under way may send
	arrived chan traffic

	known      Foreground
	knownAt    time.Time // zero for nothing
	knownAfter traffic
}

func (w *watch) noteInput() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.traffic.inputs++
	w.lastInput, w.lastByte, w.answered = time.Now(), time.Now(), false
}

func (w *watch) noteOutput() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.traffic.outputs++
	w.lastByte, w.answered = time.Now(), true
}

// expect begins an inspection. Its channel gets the traffic as of the record's arrival.
func (w *watch) expect() (before traffic, record string, arrived <-chan traffic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.awaited, w.arrived = shell.NewTag(), make(chan traffic, 1)
	return w.traffic, w.awaited, w.arrived
}

func (w *watch) reached(record string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if record == w.awaited && w.arrived != nil {
		w.arrived <- w.traffic
		w.arrived = nil
	}
}

// inputHasArrived tells a wait for more input from a wait for ours, which is on its way.
func (w *watch) inputHasArrived() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.answered || time.Since(w.lastInput) > inFlight
}

func (w *watch) remember(known Foreground, after traffic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.known, w.knownAt, w.knownAfter = known, time.Now(), after
}

// recall gives the last answer if nothing has passed since. A busy foreground is
// asked about less often the longer it is silent. A waiting one stays so until
// it gets input, so even an old answer serves once, and saves a command a round trip.
func (w *watch) recall() (Foreground, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.knownAt.IsZero() || w.knownAfter != w.traffic {
		return Foreground{}, false
	}
	age := time.Since(w.knownAt)
	if !w.known.Waiting {
		return w.known, age < min(time.Since(w.lastByte)/4, longestMemory)
	}
	if age > longestMemory {
		w.knownAt = time.Time{}
	}
	return w.known, true
}

// Foreground tells who has the terminal.
func (t *Terminal) Foreground(ctx context.Context) (Foreground, error) {
	t.watch.asking.Lock()
	defer t.watch.asking.Unlock()
	if known, fresh := t.watch.recall(); fresh && !isClosed(t.ended) {
		return known, nil
	}

	asOf, record, arrived := t.watch.expect()
	reply, err := t.steer(ctx, "inspect_terminal", t.shell.Mark+record)
	if err != nil {
		return Foreground{}, err
	}
	// A shell that is starting has yet to take the terminal, and its first prompt may overtake this answer.
	if reply.Has("leader") && asOf == (traffic{}) {
		return Foreground{}, nil
	}
	var foreground Foreground
	foreground.Group, _ = strconv.Atoi(reply.Line("group"))
	if reply.Has("waiting") {
		// The output travels apart from the answer, and a caller who hears of a wait stops reading.
		select {
		case now := <-arrived:
			foreground.Waiting = now.inputs == asOf.inputs && t.watch.inputHasArrived()
			asOf.outputs = now.outputs
		case <-time.After(inFlight):
		case <-t.ended:
		case <-ctx.Done():
			return Foreground{}, context.Cause(ctx)
		}
	}
	t.watch.remember(foreground, asOf)
	return foreground, nil
}

// Signal sends a signal, named without its SIG, to the foreground, and returns that group.
func (t *Terminal) Signal(ctx context.Context, name string) (int, error) {
	reply, err := t.steer(ctx, "signal_terminal", name)
	t.watch.remember(Foreground{}, traffic{inputs: -1})
	group, _ := strconv.Atoi(reply.Line("group"))
	switch {
	case err != nil:
		return 0, err
	case reply.Has("shell"):
		return 0, ErrKillsShell
	case !reply.Has("sent"):
		return 0, ErrTerminalEnded
	case reply.Has("failed"):
		return 0, fmt.Errorf("cannot signal process group %d: %.200q", group, reply.Line("sent"))
	}
	return group, nil
}
