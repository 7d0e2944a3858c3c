//go:build linux

package parity

import (
	"fmt"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
)

// persistentShell puts the bash tool of DSH's minimal preset in place of the usual one.
// Only the prompt ends a command: DSH's two guesses by the clock, that it waits for
// input and that it is idle, race with its output and its timeout on a busy computer.
func persistentShell(mode string, timeoutMs int) dsh.Options {
	return probingShell(mode, timeoutMs, 300000)
}

// probingShell also hands back a command that waits for input after probeMs.
func probingShell(mode string, timeoutMs, probeMs int) dsh.Options {
	return dsh.Options{Mode: mode, Patch: fmt.Sprintf(`- {id: tool-bash, disabled: true}
- insert:
  - {id: pty, name: '@deepseek-ai/dsh-terminal'}
  - {id: terminal-bash, name: '@deepseek-ai/dsh-terminal-bash', config: {timeoutMs: 300000, idleSilenceMs: 300000, exactProbeAfterMs: %d}}
  - {id: persistent-bash, name: '@deepseek-ai/dsh-tool-bash-persistent', config: {timeoutMs: %d}}
`, probeMs, timeoutMs)}
}

func typed(command string) call { return call{Tool: "bash", Args: map[string]any{"command": command}} }

// noHistory keeps the tool's random marks out of ~/.bash_history.
var noHistory = typed("unset HISTFILE")

func TestThePersistentShellIsTheSame(t *testing.T) {
	t.Parallel()
	sc := scene{setup: "mkdir sub; echo rule >AGENTS.md", dsh: persistentShell(dsh.FullAccess, 60000)}
	// Its terminal is the server's on the one, and made by a job that has no channel on the other.
	for _, kind := range []kinds.Kind{kinds.Debian, kinds.Locked} {
		t.Run(kind.Name, func(t *testing.T) {
			play(t, sc.on(kind), func(p *twin) {
				p.same(noHistory)
				p.same(typed("cd sub; export KEPT='it'\"'\"'s é'; greet() { echo \"hello $1\"; }"))
				p.same(typed(`pwd; greet "$KEPT"; echo oops >&2; false`), "/srv/app/sub\nhello it's é\noops\n[exit code: 1]")
				p.same(typed("test -t 0 -a -t 1 && stty size; echo $TERM $PAGER $DSH_SHELL; grep SigIgn /proc/self/status"), "40 160\ndumb cat 1")
				p.same(typed("cat >long <<'END'\n"+fmt.Sprintf("%020000d", 7)+"\nEND\nwc -c long"), "20001")
				p.same(typed("sleep 0.4; seq 2000"), "1999\n2000")
				p.same(typed("echo new rule >../AGENTS.md"))
				p.told("new rule")

				// Apart, since stock DSH ends only the processes that it has seen under the shell.
				p.same(typed("{ nohup sleep 611 & } >/dev/null 2>&1"))
				p.same(typed("exit 3"), "[shell exited: code 3]")
				p.noProcess("sleep 611")
				p.same(typed(`unset HISTFILE; pwd; echo "[$KEPT]"`), "/srv/app\n[]")
				p.same(typed("kill -KILL $$"), "SIGKILL")
			})
		})
	}
}

func TestThePersistentShellIsConfined(t *testing.T) {
	t.Parallel()
	for mode, inside := range map[string]string{dsh.ReadOnly: "Read-only file system", dsh.WorkspaceWrite: "!Read-only"} {
		t.Run(mode, func(t *testing.T) {
			play(t, scene{dsh: persistentShell(mode, 60000)}, func(p *twin) {
				p.same(typed("touch new; pwd"), inside, "/srv/app")
				p.same(typed("touch ~/new"), "Read-only file system", "[exit code: 1]")
				p.same(typed("{ sleep 611 & } 2>/dev/null; jobs"), "Running")
			})
		})
	}
}

func TestThePersistentShellIsResetAfterATimeout(t *testing.T) {
	play(t, scene{dsh: persistentShell(dsh.WorkspaceWrite, 20000)}, func(p *twin) {
		p.same(typed("cd /; echo begun; sleep 612"), "timed out", "begun")
		p.noProcess("sleep 612")
		p.same(typed("pwd"), "/srv/app")
	})
}

func TestATerminalEndsWholeWithDSHItsServiceOrItsLink(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{dshProcess, serviceProcess, "link"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			client := newClient(t)
			b := addBox(t, client, "box", testhost.Config{})
			options := persistentShell(dsh.FullAccess, 60000)
			options.Dir = b.anchor
			a := start(t, client.Install, options)
			check(t, a.Send(typed("(nohup sleep 611 >/dev/null 2>&1 &); echo ran >>log; sleep 612")))
			awaitFile(t, b.Machine, "/srv/app/log")

			if victim == "link" {
				b.link.Cut()
			} else {
				client.RootSh(t, fmt.Sprint("kill -KILL ", pidOf(t, client, victim)))
			}
			awaitNoProcess(t, b.Machine, testhost.User, "sleep 61")
			if victim != dshProcess {
				turn, err := a.Await()
				check(t, err)
				expect(t, "the interrupted command", turn.Results[0], "Error")
				a.do(typed("cat log"), "ran", "!ran\nran")
				check(t, a.Finish("Done."))
			}
			awaitNoProcess(t, b.Machine, testhost.User, "")
		})
	}
}

func TestTerminalsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	options := persistentShell(dsh.WorkspaceWrite, 60000)
	options.Patch += configured("{terminals: false}")
	options.Dir = b.anchor
	start(t, client.Install, options).do(typed("uname -n"), "Error", "terminals: true")
	options.Dir = testhost.Project
	start(t, client.Install, options).do(typed("echo still $((6 * 7))"), "still 42")
}

func TestThePersistentShellTakesOnlyAReadOfItsTerminalForAWait(t *testing.T) {
	play(t, scene{dsh: probingShell(dsh.ReadOnly, 60000, 150)}, func(p *twin) {
		p.send(typed("(sleep 1; until [ -e go ]; do sleep 0.05; done; echo LATE | tr A-Z a-z) | cat; cat"))
		stock, err := p.stock.talk.Await()
		check(t, err)
		expect(t, "stock, at the read of the pipe", stock.Results[0], "!late", "!timed out")
		p.sh("touch go")
		ours, err := p.ours.talk.Await()
		check(t, err)
		expect(t, "plugin, at the read of the terminal", ours.Results[0], "late", "!timed out")
	})
}
