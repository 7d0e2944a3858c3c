// Package confine wraps commands in a sandbox on the machine. It offers a
// sandbox only after seeing it work there.
package confine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// Sandbox is a way to confine commands on one machine.
type Sandbox struct {
	Name string `json:"name"`

	// Enforcement is "full" or "partial", as DSH reports it.
	Enforcement string `json:"enforcement"`

	// A failed command whose stderr holds Denial, in any case, was stopped by the
	// sandbox. One whose stderr holds RunnerFailure, with RunnerStatus if that is
	// set, never ran.
	Denial        string `json:"denial"`
	RunnerFailure string `json:"runnerFailure"`
	RunnerStatus  int    `json:"runnerStatus,omitempty"`

	// OpenToWindows says that a command can leave it by starting a Windows program.
	OpenToWindows bool `json:"openToWindows,omitempty"`

	// Wrap returns argv inside the sandbox, or says why the profile cannot be enforced.
	Wrap func(profile Profile, argv []string) ([]string, error) `json:"-"`
}

// Profile is what one command may do. Its paths are real ones.
type Profile struct {
	Workspace string // writable, along with temporary files; "" for read-only
	TempDir   string // the account's own, if it has one
	Private   string // stays read-only wherever it lies

	// SharePIDs shows the command the machine's other processes, if that opens no way out.
	SharePIDs bool

	hidden string // a folder that the command finds empty
}

// Confinement is a machine's sandbox, or the reason why it has none.
type Confinement struct {
	Sandbox *Sandbox `json:"sandbox,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

// candidate is a sandbox that may work on a machine.
type candidate struct {
	name, program string

	// trials are scripts for the resident shell, in which $runner is the program's
	// path. The first must print "confined".
	trials []string

	// build makes the sandbox from that path and from what the trials printed.
	build func(runner string, answers []string) *Sandbox
}

// Inside, even /tmp must refuse a write, and the resident shell's /proc entry
// must not lead back to the real root.
const check = `probe=/tmp/dshremote-probe.$0; if mkdir "$probe" 2>/dev/null; then rmdir "$probe"; ` +
	`elif [ ! -e "/proc/$0/root/." ]; then echo confined; fi`

// trial runs the check behind some words that follow the runner.
func trial(args ...string) string {
	return strings.TrimSuffix(shell.Command(`"$runner"`, append(args, "/bin/sh", "-c", check)...), "\n") + " $$"
}

// Probe finds the first sandbox that works, in one round trip. system is what
// "uname -sm" prints, and root says that the account is root.
func Probe(ctx context.Context, resident shell.Caller, system string, root bool) (Confinement, error) {
	kernel, architecture, _ := strings.Cut(system, " ")
	candidates := map[string][]candidate{
		"Linux":  {bubblewrap(root), landlock(architecture)},
		"Darwin": {seatbelt()},
	}[kernel]
	if len(candidates) == 0 {
		return Confinement{Reason: fmt.Sprintf("no sandbox is known for %.40q", kernel)}, nil
	}

	var script strings.Builder
	script.WriteString(interopProbe)
	for _, c := range candidates {
		// A command's own PATH must have no say in which program runs.
		fmt.Fprintf(&script, "section candidate; if runner=$(command -v %s); then echo \"$runner\"\n", c.program)
		for at, trial := range c.trials {
			fmt.Fprintf(&script, "section %d; %s\n", at, trial)
		}
		script.WriteString("fi\n")
	}
	reply, err := resident.Call(ctx, script.String())
	if err != nil {
		return Confinement{}, err
	}
	outcomes := reply.Groups("candidate")
	if len(outcomes) != len(candidates) {
		return Confinement{}, shell.Malformed("answer", reply[0].Data)
	}

	var reasons []string
	for at, c := range candidates {
		runner, answers := outcomes[at].Line("candidate"), make([]string, len(c.trials))
		for number := range answers {
			answers[number] = outcomes[at].Line(strconv.Itoa(number))
		}
		switch {
		case !path.IsAbs(runner):
			reasons = append(reasons, fmt.Sprintf("%s is not available (no %s)", c.name, c.program))
		case answers[0] != "confined":
			reasons = append(reasons, fmt.Sprintf("%s does not work (%.300q)", c.name, cmp.Or(answers[0], "it does not hold")))
		case reply.Line("interop") != "":
			return Confinement{Sandbox: withoutInterop(c.build(runner, answers))}, nil
		default:
			return Confinement{Sandbox: c.build(runner, answers)}, nil
		}
	}
	return Confinement{Reason: strings.Join(reasons, " and ")}, nil
}

// Within reports whether file is dir or lies below it. Both are clean, real paths.
func Within(dir, file string) bool {
	return path.IsAbs(dir) && (file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/"))
}
