//go:build linux

package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

const twoSkills = `for name in one two; do
	mkdir -p .agents/skills/$name
	printf -- '---\nname: %s\ndescription: about it\n---\nbody of %s\n' $name $name >.agents/skills/$name/SKILL.md
done`

func skill(name string) call { return call{Tool: "skill", Args: model.Args{"name": name}} }

func TestTheMachinesSkillsNameTheirRemoteFolder(t *testing.T) {
	t.Parallel()
	for _, listedByGUI := range []bool{false, true} {
		t.Run(fmt.Sprint("listed by the GUI ", listedByGUI), func(t *testing.T) {
			play(t, scene{setup: twoSkills, dsh: dsh.Options{ListsSkills: listedByGUI}}, func(p *twin) {
				p.same(skill("two"), "body of two", "/srv/app/.agents/skills/two")
			})
		})
	}
}

func TestAHomeWithTheSamePathOnBothSidesIsTheMachines(t *testing.T) {
	play(t, scene{setup: "cd; " + twoSkills, dsh: dsh.Options{Dir: testhost.Home, Env: []string{"DSH_AGENTS_HOME=/home/dev/.agents"}}}, func(p *twin) {
		p.same(read("/home/dev/.agents/skills/one/SKILL.md"), "body of one")
		p.same(write("/home/dev/.agents/skills/one/notes", "x"), "Created file")
		p.same(skill("one"), "body of one")
	})
}

func TestTheUsersSettingsForTheReplacedProvidersStillApply(t *testing.T) {
	play(t, scene{dsh: dsh.Options{Patch: "- {id: bash-sandbox, config: {timeoutMs: 700}}\n"}}, func(p *twin) {
		p.same(bash("sleep 20"), "timed out after 700ms")
	})
}

// The rows are those of DSH's minimal preset, whose editor has a local file system of its own.
func TestAnEditorThatBypassesThePluginIsRefused(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: `- {id: tool-str-replace-editor, disabled: true}
- insert:
  - id: filesystem
    name: cordis:group
    group: true
    isolate: {fs: true}
    config:
      - {id: fs-local, name: '@deepseek-ai/dsh-fs-local'}
      - {id: editor, name: '@deepseek-ai/dsh-tool-str-replace-editor'}
`})
	for _, attempt := range []call{
		editor("view", "/srv/app/a.txt"), editor("view", "/etc/passwd"), editor("view", "/etc/passwd").With("view_range", []int{900, 901}),
		editor("create", "/tmp/local").With("file_text", "x"),
	} {
		a.do(attempt, "use the standard preset")
	}
	client.RootSh(t, "test ! -e /tmp/local")
}

func TestAnOfflineStepKeepsTheInstructions(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	host := testhost.New(t, testhost.Config{})
	host.Sh(t, "mkdir .git pkg; echo root rule >AGENTS.md; echo x >pkg/f")
	link := testhost.NewRelay(t, host.Addr, 0)
	anchor, err := client.Connect("box", host, link.Addr, "/srv/app/pkg")
	check(t, err)
	a := start(t, client.Install, dsh.Options{Dir: anchor, Patch: configured("{reconnectWait: 1s}")})
	expect(t, "the opening", strings.Join(a.Opening.Notes, "\n"), "root rule")

	link.Refuse()
	link.Cut()
	turn, err := a.Step(read("f"))
	check(t, err)
	expect(t, "the offline step", turn.Results[0], "Error")
	if len(turn.Notes) > 0 {
		t.Errorf("the model was told %q", turn.Notes)
	}
}
