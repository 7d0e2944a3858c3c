//go:build linux && windowsdsh

package windows

import (
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

const project = `mkdir -p sub .git .dsh/skills/deploy
	echo 'root rule' >AGENTS.md; echo 'nested rule' >sub/AGENTS.md; echo needle >sub/a.txt; echo odd >'a:b\c'
	printf -- '---\nname: deploy\ndescription: Ships it\n---\nRun the script.\n' >.dsh/skills/deploy/SKILL.md`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDeskWithDSH(t *testing.T, env ...string) (*desk, *dsh.Install) {
	kit, err := dsh.NewKit()
	check(t, err)
	defer kit.Close()
	in, err := kit.UnderWine(t.TempDir(), scratch+"/dshremote.exe", append(wineEnvironment(), env...))
	check(t, err)
	return &desk{t: t, home: in.Home, env: env}, in
}

type agent struct {
	*dsh.Agent
	t *testing.T
}

func start(t *testing.T, in *dsh.Install, options dsh.Options) agent {
	t.Helper()
	a, err := in.Start(options)
	check(t, err)
	t.Cleanup(func() {
		if err := a.Finish("Done."); err != nil || t.Failed() {
			t.Errorf("DSH ended with %v, and printed: %s", err, a.Close())
		}
	})
	return agent{a, t}
}

// do checks that a call's result, or a message that follows it, holds each want.
func (a agent) do(call model.Call, wants ...string) {
	a.t.Helper()
	turn, err := a.Step(call)
	check(a.t, err)
	a.shows(strings.Join(append(turn.Results, turn.Notes...), "\n"), wants...)
}

func (a agent) shows(text string, wants ...string) {
	a.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			a.t.Errorf("no %q in: %.1500s", want, text)
		}
	}
	if strings.Contains(text, "anchors") {
		a.t.Errorf("the anchor shows in: %.3000s", text)
	}
}

func TestDSHForWindowsWorksOverSSH(t *testing.T) {
	t.Parallel()
	d, in := newDeskWithDSH(t)
	d.addBox().Sh(t, project)
	a := start(t, in, dsh.Options{Dir: onLinux(d.addWorkspace("box:/srv/app"))})
	a.shows(a.Opening.System+strings.Join(a.Opening.Notes, "\n"), "/srv/app", "root rule", "Ships it")
	if opening := a.Opening.Tools + a.Opening.System; strings.Contains(opening, "pwsh") || strings.Contains(opening, "On Windows") {
		t.Errorf("a remote session is told of PowerShell: %s", opening)
	}
	a.do(model.Bash(`echo "$(hostname) $PWD $TERM"`).With("workdir", "sub"), "far /srv/app/sub dumb")
	a.do(model.Bash("pwd").With("workdir", "/etc"), "/etc\n")
	a.do(model.Bash("touch ~/outside"), "denied under workspace-write")
	a.do(model.Read("/srv/app/sub/a.txt"), "<path>/srv/app/sub/a.txt</path>", "needle", "nested rule")
	a.do(model.Read(`a:b\c`), "odd")
	a.do(model.Edit("sub/../sub/a.txt", "needle", "two needles"), "/srv/app/sub/a.txt")
	a.do(model.Write("sub/new/b.txt", "needle\n"), "/srv/app/sub/new/b.txt")
	a.do(model.Grep("needle"), "sub/a.txt", "sub/new/b.txt")
	a.do(model.Grep("needle").With("path", "/srv/app/sub/new"), "sub/new/b.txt")
	a.do(model.Glob("*.txt"), "sub/a.txt", "sub/new/b.txt")
	a.do(model.Call{Tool: "skill", Args: map[string]any{"name": "deploy"}}, "Run the script.", "/srv/app/.dsh/skills/deploy")

	local := start(t, in, dsh.Options{Dir: t.TempDir()})
	if tools := local.Opening.Tools; !strings.Contains(tools, `"name":"pwsh"`) || strings.Contains(tools, `"name":"bash"`) {
		t.Errorf("a local session has other tools than DSH gives it: %s", tools)
	}
}

func TestDSHForWindowsWorksInADistribution(t *testing.T) {
	t.Parallel()
	system := t.TempDir()
	machine := testhost.New(t, testhost.Config{}).Machine
	machine.RootSh(t, fakewsl.Drives("/mnt"))
	machine.Sh(t, "mkdir /mnt/c/work; cd /mnt/c/work; "+project)
	fakewsl.New(t, fakewsl.Habits{}, system, "windows").Add("Ubuntu", machine)
	d, in := newDeskWithDSH(t, "WINEPATH="+onWindows(system))
	d.register(wslKeys...)
	d.prints("", "machine", "add", "ubuntu", "wsl:Ubuntu")

	a := start(t, in, dsh.Options{Dir: onLinux(d.addWorkspace(`ubuntu:C:\work`))})
	a.shows(a.Opening.System, `WSL distribution "Ubuntu"`)
	a.do(model.Bash(`echo "$DSH_WSL_DISTRO $PWD"`).With("workdir", `C:\work\sub`), "Ubuntu /mnt/c/work/sub")
	a.do(model.Bash("pwd").With("workdir", "~"), "/home/dev")
	a.do(model.Read(`C:\work\sub\a.txt`), "<path>/mnt/c/work/sub/a.txt</path>")
	a.do(model.Read(`\\wsl$\Ubuntu\etc\passwd`), "dev:x:")
	a.do(model.Read(`\\wsl$\Debian\etc\passwd`), "distribution Debian")
	a.do(model.Grep("needle").With("path", `C:\work\sub`), "sub/a.txt")
}

// onLinux undoes onWindows.
func onLinux(path string) string { return strings.ReplaceAll(strings.TrimPrefix(path, "Z:"), `\`, "/") }
