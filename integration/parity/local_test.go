//go:build linux

package parity

import (
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

func TestALocalSessionIsUntouchedByThePlugin(t *testing.T) {
	t.Parallel()
	for name, deskSetup := range map[string]string{
		"with the binary": "",
		"without it":      "rm -rf profiles/headless/node_modules/dshremote/bin",
	} {
		t.Run(name, func(t *testing.T) {
			play(t, scene{
				local:     true,
				deskSetup: deskSetup,
				setup:     "mkdir sub; echo rule >sub/AGENTS.md; echo old >sub/a.txt; ln sub/a.txt twin",
				dsh:       dsh.Options{Env: []string{"ONLY_LOCAL=here"}},
			}, func(p *twin) {
				p.same(read("sub/a.txt"), "old")
				p.told("rule")
				p.same(edit("sub/a.txt", "old", "new"), "updated")
				p.same(write("new", "x"), "Created file")
				p.same(write("/home/dev/f", "x"), denied)
				p.same(editor("view", testhost.Project), "sub/a.txt")
				p.same(glob("*.txt"), "sub/a.txt")
				p.same(grep("old"), "twin")
				p.same(bash("echo $ONLY_LOCAL $DSH_HOME; touch ~/f"), "here "+dsh.MachineHome, denied)
				p.same(bash("sleep 600").With("timeoutMs", 50), "timed out after 50ms")
				p.same(background("echo job"), "bash-1")
				p.same(jobWait("bash-1"), "job\n")
			})
		})
	}
}
