//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

//go:embed project.sh
var makeProject string

// rounds is how often a session repeats its steps, each time on other files.
const rounds = 5

const startUp = "launch to first request"

// step is a timed answer of the model. Each result must hold want, so that no failure is timed.
type step struct {
	name  string
	want  string
	calls []model.Call
}

func stepOf(name, want string, calls ...model.Call) step { return step{name, want, calls} }

var firstStep = stepOf("first step (read)", "module 100", model.Read("src/module100.js"))

func module(n int) string { return fmt.Sprintf("src/module%d.js", n) }

var rewritten = strings.Repeat("const rewritten = compute(\"some argument\")\n", 100)

// everydaySteps are the six that the targets speak of.
func everydaySteps(round int) []step {
	file := module(round)
	return []step{
		stepOf("grep", "Found 2 matches", model.Grep(fmt.Sprintf("module %d$", round))),
		stepOf("glob", fmt.Sprintf("module%d0.js", round), model.Glob(fmt.Sprintf("module%d?.js", round))),
		stepOf("read", "value100", model.Read(file)),
		stepOf("edit", "updated", model.Edit(file, "value50 ", "renamed ")),
		stepOf("write", "Updated file", model.Write(file, rewritten)),
		stepOf("bash", "100 "+file, model.Bash("wc -l "+file)),
	}
}

func otherSteps(round int) []step {
	var reads []model.Call // Of the six tools, DSH runs only read in parallel.
	for n := 10 * round; n < 10*round+10; n++ {
		reads = append(reads, model.Read(module(n)))
	}
	return []step{
		stepOf("read in a new nested folder", "value100", model.Read(fmt.Sprintf("pkg/part%d/internal/index.js", round))),
		stepOf("write a new file", "Created file", model.Write(fmt.Sprintf("src/new%d.js", round), rewritten)),
		stepOf("ten reads in one turn", "value100", reads...),
	}
}

// addSession runs one DSH session on a fresh copy of the project.
func (c *column) addSession() error {
	if _, err := c.machine.Run(testhost.User, makeProject); err != nil {
		return err
	}
	agent, err := c.dsh.Start(dsh.Options{Dir: c.workspace})
	if err != nil {
		return err
	}
	defer agent.Close()
	c.times[startUp] = append(c.times[startUp], agent.Opening.Arrived.Sub(agent.Started))

	steps := []step{firstStep}
	for round := 1; round <= rounds; round++ {
		steps = slices.Concat(steps, everydaySteps(round), otherSteps(round))
	}
	for _, step := range steps {
		turn, err := agent.Step(step.calls...)
		if err != nil {
			return err
		}
		for at, result := range turn.Results {
			if !strings.Contains(result, step.want) {
				return fmt.Errorf("%v: want %q in %q", step.calls[at], step.want, result)
			}
		}
		c.times[step.name] = append(c.times[step.name], turn.Took)
	}
	return agent.Finish("Done.")
}
