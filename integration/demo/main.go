//go:build unix

// Demo shows real DeepSeek Harness fixing a failing test over SSH.
//
// The model is a script and the machine is an embedded server, so it needs no
// API key, no server and no root, and touches nothing outside a temporary folder.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
)

const (
	task     = "Fix the failing test."
	runTests = "node test/check-cart.mjs"
	answer   = "total() ignored the quantity. I fixed src/cart.mjs, and the tests pass."
)

// script is what the model does, and what each result must show for it to go on.
var script = []struct {
	title string
	call  model.Call
	want  string
}{
	{runTests, model.Bash(runTests), "FAIL"},
	{"function total", model.Grep("function total"), "src/cart.mjs"},
	{"src/cart.mjs", model.Read("src/cart.mjs"), "cents += item.price"},
	{"item.price → item.price * item.quantity", model.Edit("src/cart.mjs", "item.price", "item.price * item.quantity"), "updated"},
	{runTests, model.Bash(runTests), "ok    three"},
}

func main() {
	web := flag.Bool("web", false, "open DSH's page, and wait there for a task")
	flag.Parse()
	show := run
	if *web {
		show = runWeb
	}
	if err := show(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(out io.Writer) error {
	s, err := newStage("headless")
	if err != nil {
		return err
	}
	defer s.close()
	fmt.Fprintf(out, "Machine    %s, an embedded SSH server on %s\n", machineName, s.server.Addr)
	fmt.Fprintf(out, "Workspace  %s:%s\n", machineName, s.project)
	fmt.Fprintf(out, "Agent      DeepSeek Harness with a scripted model, in %s mode\n", s.mode)
	if s.mode == dsh.FullAccess {
		fmt.Fprintln(out, "           (confining commands needs bubblewrap, which does not run here)")
	}
	fmt.Fprintf(out, "\n> %s\n", task)

	agent, err := s.dsh.Start(dsh.Options{Dir: s.anchor, Task: task, Mode: s.mode})
	if err != nil {
		return err
	}
	defer agent.Close()
	for _, step := range script {
		turn, err := agent.Step(step.call)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n%-5s %-56s %5d ms\n", step.call.Tool, step.title, turn.Took.Milliseconds())
		for line := range strings.SplitSeq(strings.TrimSpace(turn.Results[0]), "\n") {
			fmt.Fprintln(out, "    │", line)
		}
		if !strings.Contains(turn.Results[0], step.want) {
			return fmt.Errorf("the script expected %q in that result", step.want)
		}
	}
	fmt.Fprintf(out, "\n%s\n", answer)
	return agent.Finish(answer)
}
