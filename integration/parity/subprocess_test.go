//go:build linux

package parity

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

// These tests have no oracle: the callers cannot be installed, so this plugin makes their calls.
//
//go:embed testdata/subprocess.mjs
var subprocessCallers string

func standIn(tool string, arguments map[string]any) call {
	encoded, _ := json.Marshal(arguments)
	return call{Tool: tool, Args: map[string]any{"json": strings.Replace(string(encoded), "null", "{}", 1)}}
}

func keys(text, until string) call {
	return standIn("type", map[string]any{"keys": text, "until": until})
}

func startWithCallers(t *testing.T, config testhost.Config) (agent, box, *dsh.Client) {
	t.Helper()
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", config)
	plugin := dsh.MachineHome + "/profiles/subprocess.mjs"
	check(t, client.WriteFile(dsh.ClientAccount, plugin, subprocessCallers, 0o644))
	client.RootSh(t, "ln -s /bin/false /usr/local/bin/language-server")
	return start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: fmt.Sprintf("- insert: [{id: callers, name: %s}]\n", plugin)}), b, client
}

func TestTheSidebarTerminalIsThePersonsShellOnTheMachine(t *testing.T) {
	a, b, _ := startWithCallers(t, testhost.Config{Shell: "/usr/bin/zsh", Hide: []string{"fish"}, HomeFiles: map[string]string{".zshrc": "PROMPT='%m %~> '\n"}})
	a.do(standIn("shells", nil), `"posix"`, `["/usr/bin/zsh","/usr/`, `bin/bash"]`)
	a.do(standIn("open", map[string]any{"aborted": true}), "the tab was closed")

	a.do(standIn("open", nil), "done")
	a.do(keys("touch ~/free; echo $TERM $(stty size) é\r", "100 é"), "box /srv/app> ", "xterm-256color 30 100 é")
	a.do(standIn("resize", map[string]any{"cols": 77, "rows": 11}), "done")
	a.do(keys("sh -c 'stty size; exec sleep 611'\r", "11 77"), "11 77")
	a.do(standIn("activity", nil), `"unknown"`)
	a.do(standIn("signal", map[string]any{"signal": "SIGINT"}), "true")
	a.do(keys("echo status $?; sleep 612 &\r", "status 130"), "status 130")
	a.do(standIn("close", nil), "SIGHUP")
	expect(t, "the processes after closing", fmt.Sprint(processes(t, b.Machine, testhost.User, "")), "!sleep 61", "!zsh -i")
	a.do(standIn("activity", nil), `"idle"`)
	a.do(keys("x", ""), "has exited")

	a.do(standIn("open", map[string]any{"confined": true}), "done")
	a.do(keys("touch inside ~/fenced\r", "Read-only"), "Read-only file system")
	expect(t, "the files", b.Sh(t, "ls . ~"), "inside", "free", "!fenced")
	a.do(standIn("close", nil), "SIGHUP")
}

func TestTheSidebarSearchesTheMachine(t *testing.T) {
	t.Parallel()
	for name, hidden := range map[string][]string{"with rg": nil, "without": {"rg"}} {
		t.Run(name, func(t *testing.T) {
			a, b, _ := startWithCallers(t, testhost.Config{Hide: hidden})
			b.Sh(t, `mkdir -p .git 'a/[x]' a/x; touch .git/HEAD 'a/[x]/no' 'a/x/two words' .env ignored; echo ignored >.gitignore`)
			a.do(standIn("search", map[string]any{"limit": 100}), `{"files":[".env",".gitignore","AGENTS.md","a/x/two words","a.txt"],"gone":true,"exitCode":0}`)
			b.Sh(t, "mkdir many; cd many; seq -f %0100g 5000 | xargs touch")
			a.do(standIn("search", map[string]any{"limit": 2}), `{"files":[".env",".gitignore"],"gone":true}`)
		})
	}
}

func TestALanguageServerRunsOnTheMachineAndTheCodeRunnerHere(t *testing.T) {
	a, b, client := startWithCallers(t, testhost.Config{HomeFiles: map[string]string{".profile": "PATH=$HOME/tools:$PATH\n"}})
	b.Sh(t, `mkdir ~/tools; cd ~/tools; printf '#!/bin/sh\nwhile read -r request; do echo "$request $1 $(uname -n) $PWD"; done\n' >language-server; chmod +x *`)
	a.do(standIn("ask_server", nil), `{"answers":["first --stdio box /srv/app","second --stdio box /srv/app"],"gone":true}`)

	here := strings.TrimSpace(client.RootSh(t, "uname -n"))
	a.do(standIn("run_locally", nil), fmt.Sprintf(`{"runner":%q,"plugin":%[1]q}`, here))
}
