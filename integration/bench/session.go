//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

//go:embed project.sh
var makeProject string

// rounds is how often a session repeats its steps, each time on other files.
const rounds = 5

const startUp = "launch to first request"

// step is a timed call. Its result must hold want, so that no failure is timed.
type step struct {
	name string
	call model.Call
	want string
}

var firstStep = step{"first step (read)", model.Read("src/module100.js"), "module 100"}

func stepsOfRound(n int) []step {
	file := fmt.Sprintf("src/module%d.js", n)
	content := strings.Repeat("const rewritten = compute(\"some argument\")\n", 100)
	return []step{
		{"grep", model.Grep(fmt.Sprintf("module %d$", n)), "Found 2 matches"},
		{"glob", model.Glob(fmt.Sprintf("module%d?.js", n)), fmt.Sprintf("module%d0.js", n)},
		{"read", model.Read(file), "value100"},
		{"edit", model.Edit(file, "value50 ", "renamed "), "updated"},
		{"write", model.Write(file, content), "Updated file"},
		{"bash", model.Bash("wc -l " + file), "100 " + file},
		{"read in a new nested folder", model.Read(fmt.Sprintf("pkg/part%d/internal/index.js", n)), "value100"},
		{"write a new file", model.Write(fmt.Sprintf("src/new%d.js", n), content), "Created file"},
	}
}

// samples holds the times of one column, by step name.
type samples map[string][]time.Duration

// addSession runs one DSH session on a fresh copy of the project.
func (s samples) addSession(machine *testhost.Machine, in *dsh.Install, workspace string) error {
	if _, err := machine.Run(testhost.User, makeProject); err != nil {
		return err
	}
	agent, err := in.Start(dsh.Options{Dir: workspace})
	if err != nil {
		return err
	}
	defer agent.Close()
	s[startUp] = append(s[startUp], agent.Opening.Arrived.Sub(agent.Started))

	steps := []step{firstStep}
	for n := 1; n <= rounds; n++ {
		steps = append(steps, stepsOfRound(n)...)
	}
	for _, step := range steps {
		turn, err := agent.Step(step.call)
		if err != nil {
			return err
		}
		if !strings.Contains(turn.Results[0], step.want) {
			return fmt.Errorf("%v: want %q in %q", step.call, step.want, turn.Results[0])
		}
		s[step.name] = append(s[step.name], turn.Took)
	}
	return agent.Finish("Done.")
}

// mean averages the medians of some steps.
func (s samples) mean(names ...string) time.Duration {
	var sum time.Duration
	for _, name := range names {
		sorted := slices.Sorted(slices.Values(s[name]))
		sum += (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	}
	return sum / time.Duration(len(names))
}
