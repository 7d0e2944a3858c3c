//go:build linux

package soak

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/provider"
)

type finished struct {
	Code           int
	Signal         string
	stdout, stderr strings.Builder
}

// run has the machine log the script's start, and records what the service says of it.
func (w *worker) run(m *machine, script string, adjust func(id string, call *serve.Call)) (*finished, error) {
	id, got := w.newID(), &finished{}
	script = "echo " + id + " >>runs; " + script
	call := serve.Call{
		Operation: "run", First: &got.stdout, Second: &got.stderr, Result: got,
		Arguments: map[string]any{"id": id, "cwd": ".", "argv": []string{"sh", "-c", script}},
	}
	if adjust != nil {
		adjust(id, &call)
	}
	err := w.call(m, call)
	switch {
	case err == nil && got.Signal == "":
		w.report(m, id, true)
	case says(err, provider.Unavailable, "did not run"), errors.Is(err, errFirstConnection):
		w.report(m, id, false)
	}
	return got, err
}

func numbers(count int) string {
	var lines []byte
	for number := 1; number <= count; number++ {
		lines = append(strconv.AppendInt(lines, int64(number), 10), '\n')
	}
	return string(lines)
}

func (w *worker) command(m *machine, mostLines int, pause float64) error {
	lines, code := 1+w.random.IntN(mostLines), w.random.IntN(100)
	got, err := w.run(m, fmt.Sprintf("for half in 1 2; do seq %d; seq 9 >&2; sleep %g; done; exit %d", lines, pause, code), nil)
	stdout := strings.Repeat(numbers(lines), 2)
	switch {
	case !strings.HasPrefix(stdout, got.stdout.String()):
		return fmt.Errorf("the output has a gap or a repeat, in %d bytes of %d", got.stdout.Len(), len(stdout))
	case err == nil && (got.stdout.Len() != len(stdout) || got.stderr.String() != numbers(9)+numbers(9) || got.Code != code):
		return fmt.Errorf("got %d bytes of %d, %q on stderr, and status %d for %d", got.stdout.Len(), len(stdout), &got.stderr, got.Code, code)
	}
	return err
}

func (w *worker) commandWithInput(m *machine) error {
	input := numbers(w.random.IntN(50_000))
	got, err := w.run(m, "cat", func(_ string, call *serve.Call) { call.Arguments["stdin"], call.Body = true, input })
	switch {
	case says(err, provider.UnknownOutcome, "input"), says(err, provider.Unavailable, "did not run"):
		w.count("outcome: a command's input was cut, and that was reported")
		return nil
	case err == nil && (got.stdout.String() != input || got.Code != 0):
		return fmt.Errorf("%d bytes of %d came back, with status %d", got.stdout.Len(), len(input), got.Code)
	}
	return err
}

func (w *worker) cancelledCommand(m *machine) error {
	delay := scale(300*time.Millisecond, w.random.Float64())
	got, err := w.run(m, "sleep 600 & sleep 600", func(id string, call *serve.Call) {
		call.Received = func() {
			time.Sleep(delay)
			_ = w.call(m, serve.Call{Operation: "cancel", Arguments: map[string]any{"call": id}})
		}
	})
	switch {
	case says(err, provider.UnknownOutcome, "the kill is queued"):
		w.count("outcome: a kill was queued")
		return nil
	case err == nil && got.Code != 128+15 && got.Code != 128+9:
		return fmt.Errorf("it ended with status %d and said %q", got.Code, &got.stderr)
	}
	return err
}

func (w *worker) search(m *machine) error {
	got := &finished{}
	err := w.call(m, serve.Call{
		Operation: "run", First: &got.stdout, Second: &got.stderr, Result: got,
		Arguments: map[string]any{"cwd": ".", "search": true, "argv": []string{"--no-config", "--json", "--regexp=needle", "--", "haystack"}},
	})
	if err == nil && !strings.Contains(got.stdout.String(), `needle\n`) {
		return fmt.Errorf("it found %q, with status %d and %q", &got.stdout, got.Code, &got.stderr)
	}
	return err
}
