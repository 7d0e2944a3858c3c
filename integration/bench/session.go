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

// session is a running DSH, whose times go to its column.
type session struct {
	*dsh.Agent
	column *column
}

// start launches DSH on a fresh copy of the project. The caller must close the session.
func (c *column) start() (session, error) {
	if _, err := c.machine.Run(testhost.User, makeProject); err != nil {
		return session{}, err
	}
	agent, err := c.dsh.Start(dsh.Options{Dir: c.workspace})
	if err != nil {
		return session{}, fmt.Errorf("%s: %w", c.title, err)
	}
	c.times[startUp] = append(c.times[startUp], agent.Opening.Arrived.Sub(agent.Started))
	return session{agent, c}, nil
}

func (s session) take(step step) error {
	turn, err := s.Step(step.calls...)
	if err != nil {
		return fmt.Errorf("%s: %w", s.column.title, err)
	}
	if len(turn.Results) != len(step.calls) {
		return fmt.Errorf("%s: %s gave %d results", s.column.title, step.name, len(turn.Results))
	}
	for at, result := range turn.Results {
		if !strings.Contains(result, step.want) {
			return fmt.Errorf("%s: %v: want %q in %q", s.column.title, step.calls[at], step.want, result)
		}
	}
	s.column.times[step.name] = append(s.column.times[step.name], turn.Took)
	return nil
}

// addSession takes the steps with no pause, so that no work can hide between them.
func (c *column) addSession() error {
	s, err := c.start()
	if err != nil {
		return err
	}
	defer s.Close()
	steps := []step{firstStep}
	for round := 1; round <= rounds; round++ {
		steps = slices.Concat(steps, everydaySteps(round), otherSteps(round))
	}
	for _, step := range steps {
		if err := s.take(step); err != nil {
			return err
		}
	}
	return s.Finish("Done.")
}
