//go:build linux

package parity

import (
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
)

// onEveryKind plays a script on each kind of machine, which stock DSH gets too.
func onEveryKind(t *testing.T, sc scene, script func(p *twin)) {
	t.Parallel()
	for _, kind := range kinds.All {
		t.Run(kind.Name, func(t *testing.T) { play(t, sc.on(kind), script) })
	}
}

func (sc scene) on(kind kinds.Kind) scene {
	sc.machine, sc.oneConnection, sc.wsl = kind.Config, kind.OneConnection, kind.WSL
	sc.rootSetup += "\n" + kind.RootSetup
	return sc
}

func TestCommandsAreTheSameOnEveryKindOfMachine(t *testing.T) {
	onEveryKind(t, scene{setup: "mkdir sub; echo rule >AGENTS.md", dsh: dsh.Options{Mode: dsh.FullAccess}}, func(p *twin) {
		p.same(bash(`printf '%s\n' "it's" 'a\b!' "$PWD"; echo oops >&2; exit 3`).With("workdir", "sub"), "/srv/app/sub", "oops", "[exit code: 3]")
		p.same(bash("cat; grep -E 'SigIgn|SigBlk' /proc/self/status"), "0000000000000000")
		p.same(bash("exit 143"), "[exit code: 143]")
		p.same(bash("kill -USR1 $$"), "SIGUSR1")
		p.same(bash("true").With("workdir", "missing"), "ENOENT")
		p.same(bash("echo new rule >AGENTS.md"), "no output")
		p.told("new rule")
		p.same(read(spills(p.same(bash("seq 400000"), "400000"))[0]).With("limit", 2), "1: 1\n")
		p.same(bash("sleep 611 & sleep 612").With("timeoutMs", 1500), "timed out")
		p.noProcess("sleep 61")
		p.same(background("touch started; exec sleep 613"), "bash-1")
		p.awaitFile("started")
		p.same(jobKill("bash-1"))
		p.noProcess("sleep 613")
	})
}

// Stock DSH then uses its own Landlock launcher.
func TestWithoutBubblewrapLandlockConfinesAsItDoesLocally(t *testing.T) {
	t.Parallel()
	for mode, inside := range map[string]string{dsh.ReadOnly: denied, dsh.WorkspaceWrite: "no output"} {
		t.Run(mode, func(t *testing.T) {
			play(t, scene{machine: testhost.Config{Hide: []string{"bwrap"}}, setup: insideAndOutside, dsh: dsh.Options{Mode: mode}}, func(p *twin) {
				p.same(bash("echo new >b.txt && mkdir -p c/d && mv a.txt c/d && echo x >/tmp/shared"), inside)
				for _, command := range []string{"echo x >~/f", "truncate -s 0 ~/f", "rm ~/f", "touch home/new", "mkdir /var/tmp/d", "touch /dev/shm/f"} {
					p.same(bash(command), denied)
				}
				p.same(bash("echo fine >/dev/null; cat ~/f; grep NoNewPrivs /proc/self/status; echo ${PERL_BADLANG-unset}"), "old", "1", "unset")
				p.same(bash("kill -TERM $$"), "SIGTERM")
				p.same(bash("echo 'landlock: pretending' >&2; exit 125"), "[exit code: 125]")
			})
		})
	}
}

func TestTheModelIsToldOfAMachineWithoutBash(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{Shell: "/bin/sh", Hide: []string{"bash"}})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	expect(t, "the system prompt", a.Opening.System, "no bash")
	a.do(bash(`echo "$0"; cat a.txt`), "sh\n", "on box")
}
