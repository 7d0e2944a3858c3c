//go:build linux

package parity

import (
	"flag"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

var overWSL = flag.Bool("wsl", false, "play every script over the WSL transport")

// connectDistro makes a machine the client's distribution, and returns the anchor of a folder in it.
func connectDistro(t *testing.T, client *dsh.Client, m *testhost.Machine, user, folder string) (string, error) {
	t.Helper()
	fakewsl.New(t, fakewsl.Habits{Old: true}, client.Path("/usr/bin"), "linux").Add("Ubuntu", m)
	if _, err := client.CLI("machine", "add", "box", "wsl:"+user+"@Ubuntu"); err != nil {
		return "", err
	}
	return client.CLI("workspace", "add", "box:"+folder)
}

func TestTheModelIsToldOfWSLAndMayWriteWindowsPaths(t *testing.T) {
	t.Parallel()
	client, far := newClient(t), testhost.New(t, testhost.Config{})
	far.RootSh(t, fakewsl.Drives("/mnt/win"))
	far.Sh(t, "echo at home >~/note")
	anchor, err := connectDistro(t, client, far.Machine, testhost.User, testhost.Project)
	check(t, err)

	a := start(t, client.Install, dsh.Options{Dir: anchor, Mode: dsh.FullAccess, Env: []string{"WSLENV=DEEPSEEK_API_KEY"}})
	expect(t, "the system prompt", a.Opening.System,
		`WSL distribution "Ubuntu"`, `User "dev"`, `C:\work is "/mnt/win/c/work"`, `\\wsl.localhost\Ubuntu\home`, "CRLF", "faster", "NODE_USE_ENV_PROXY=1")
	a.do(write(`C:\work\a.txt`, "needle\n"), "<path>/mnt/win/c/work/a.txt</path>")
	a.do(grep("needle").With("path", `C:\work`), "/mnt/win/c/work/a.txt")
	a.do(glob("note").With("path", "~"), "/home/dev/note")
	a.do(read(`\\wsl$\ubuntu\home\dev\note`), "at home")
	a.do(read(`\\wsl$\Debian\home\dev\note`), "Error", "distribution Debian")
	a.do(bash("pwd; echo $DSH_WSL_DISTRO; cat /proc/*/environ | tr '\\0' '\\n' | grep -c DEEPSEEK_API_KE[Y]=").With("workdir", `C:\work`), "/mnt/win/c/work\nUbuntu\n0\n")

	quiet := start(t, client.Install, dsh.Options{Dir: anchor, Patch: "- {id: dshremote, config: {wsl: {when: never}}}\n"})
	expect(t, "the system prompt", quiet.Opening.System, `remote machine "box"`, "!WSL")
}

func TestNestedInstructionsAreFoundHoweverAPathIsWritten(t *testing.T) {
	t.Parallel()
	client, far := newClient(t), testhost.New(t, testhost.Config{})
	far.RootSh(t, fakewsl.Drives("/home/dev/win"))
	far.Sh(t, "cd; for d in win/c/drive tilde share; do mkdir $d; echo rule of $d >$d/AGENTS.md; echo x >$d/f; done")
	anchor, err := connectDistro(t, client, far.Machine, testhost.User, "~")
	check(t, err)

	a := start(t, client.Install, dsh.Options{Dir: anchor})
	for folder, call := range map[string]model.Call{
		"win/c/drive": write(`C:\drive\g`, "x"), "tilde": read("~/tilde/f"), "share": read(`\\wsl$\Ubuntu\home\dev\share\f`),
	} {
		turn, err := a.Step(call)
		check(t, err)
		expect(t, call, strings.Join(turn.Notes, "\n"), "rule of "+folder)
	}
}

func TestLocalSessionsAreToldOfWSLAsTheSettingSays(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	client.RootSh(t, fakewsl.Drives("/mnt"))
	for _, c := range []struct{ when, distro, want string }{
		{"wsl", "Debian", `runs in the WSL distribution "Debian" on the user's Windows computer, as user "other"`},
		{"always", "", `C:\work is "/mnt/c/work"`},
		{"never", "Debian", "!WSL"},
	} {
		a := start(t, client.Install, dsh.Options{
			Dir: testhost.Project, Env: []string{"WSL_DISTRO_NAME=" + c.distro}, Patch: "- {id: dshremote, config: {wsl: {when: " + c.when + "}}}\n",
		})
		expect(t, c, a.Opening.System, c.want)
		check(t, a.Finish("Done."))
	}
}

// asOnWindows gives DSH the shell and the tool that it has on Windows.
const asOnWindows = `
- {id: tool-bash, disabled: true}
- {id: dshremote-bash, disabled: true}
- {id: tool-pwsh, disabled: false}
- {id: dshremote-pwsh, disabled: false}
`

func TestOnAPowerShellHostOnlyRemoteSessionsGetBash(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor, Companions: []string{testhost.Project}, Patch: asOnWindows})
	expect(t, "a remote session", a.Opening.Tools+a.Opening.System, `"name":"bash"`, "!pwsh", "!On Windows")
	local := a.Companions[testhost.Project].Opening
	expect(t, "a local session", local.Tools+local.System, `"name":"pwsh"`, `!"name":"bash"`, "On Windows")
	a.do(bash(`cat a.txt; echo "$BASH $TERM"`), "on box", "bash dumb")
	a.do(bash("touch ~/outside"), denied)
	a.do(background("echo later"), "bash-1")
	a.do(jobWait("bash-1"), "later")

	check(t, a.Send(model.Subagent("Run a command.")))
	helper, err := a.Model.Accept()
	check(t, err)
	expect(t, "a remote subagent", helper.Opening.Tools, `"name":"bash"`, `!"name":"pwsh"`)
}
