package confine

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed trial.sh
var trialSource string

// candidate is a sandbox that may work on a machine.
type candidate struct {
	name, kernel, program string

	// These are scripts that may use trial.sh. trial must print "confined", and then
	// question, if there is one, runs too.
	trial, question string

	build func(findings) *Sandbox
}

// findings are what a trial that succeeded has shown.
type findings struct {
	runner string // the program's path
	answer string // to the question
	root   bool
	prctl  string
}

// candidates are in the order of preference.
var candidates = []candidate{bubblewrap(), landlock(), seatbelt()}

// Trial is the script by which a resident shell finds the first sandbox that works.
// It needs to know nothing of the machine, so it can travel with the first request.
var Trial = func() string {
	script := "(\n" + shell.Library(trialSource) + interopProbe
	for _, c := range candidates {
		script += shell.Command("try_sandbox", c.name, c.kernel, c.program, c.trial, c.question)
	}
	return script + ")\n"
}()

// Outcome reads the answer to Trial.
func Outcome(reply shell.Reply) Confinement {
	var reasons []string
	for _, c := range candidates {
		if !reply.Has(c.name) {
			continue
		}
		runner, verdict := reply.Line(c.name), reply.Line(c.name+" trial")
		switch {
		case !path.IsAbs(runner):
			reasons = append(reasons, fmt.Sprintf("%s is not available (no %s)", c.name, c.program))
		case verdict != "confined":
			reasons = append(reasons, fmt.Sprintf("%s does not work (%.300q)", c.name, cmp.Or(verdict, "it does not hold")))
		default:
			sandbox := c.build(findings{runner, reply.Line("answer"), reply.Line("account") == "0", reply.Line("prctl")})
			if reply.Line("interop") != "" {
				sandbox = withoutInterop(sandbox)
			}
			return Confinement{Sandbox: sandbox}
		}
	}
	unknown := fmt.Sprintf("no sandbox is known for %.40q", reply.Line("kernel"))
	return Confinement{Reason: cmp.Or(strings.Join(reasons, " and "), unknown)}
}
