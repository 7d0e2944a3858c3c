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

func skillText(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nbody of %[1]s\n", name, description)
}

// ownPlugin is a script that writes a DSH plugin into DSH's home, and the row that loads it.
func ownPlugin(source string) (script, row string) {
	return "cat >" + dsh.MachineHome + "/own.mjs <<'END'\n" + source + "\nEND\n", "- insert: [{id: own, name: " + dsh.MachineHome + "/own.mjs}]\n"
}

func TestASkillThatAStepWritesIsOfferedInTheNext(t *testing.T) {
	play(t, scene{setup: "mkdir .git; " + twoSkills}, func(p *twin) {
		p.told("`one`", "`two`")
		p.same(read(".agents/skills/one/SKILL.md"), "about it")
		p.told("!skill")
		p.same(edit("/srv/app/.agents/skills/one/SKILL.md", "about it", "edited words"), "updated")
		p.told("edited words")
		p.same(write(".dsh/skills/three.md", skillText("three", "a new one")), "Created file")
		p.told("a new one")
		p.same(skill("three"), "body of three", "/srv/app/.dsh/skills")
	})
}

// Stock DSH sees these too, but through a watcher, and so at no fixed step.
func TestASkillThatACommandChangesIsOfferedInTheNextStep(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	for _, step := range [][]string{
		{twoSkills, "`one`", "`two`"},
		{"sed s/about/round/ .agents/skills/two/SKILL.md >/tmp/f; cat /tmp/f >.agents/skills/two/SKILL.md", "round it"},
		{"touch .agents/skills/two/script", "!skill"},
		{"rm -r .agents/skills/one", "!`one`", "`two`"},
	} {
		turn, err := a.Step(bash(step[0]))
		check(t, err)
		expect(t, step[0], strings.Join(turn.Notes, "\n"), step[1:]...)
	}
}

func TestTheUsersOwnSkillsAreReadFromThisComputer(t *testing.T) {
	const custom = "/run/dsh/more"
	play(t, scene{
		deskSetup: fmt.Sprintf(`mkdir -p skills/mine more/extra; echo notes >more/extra/reference.txt
			printf -- '%s' >skills/mine/SKILL.md; printf -- '%s' >more/extra/SKILL.md`, skillText("mine", "at home"), skillText("extra", "configured")),
		dsh: dsh.Options{Patch: "- {id: skill-filesystem, config: {customSkillDirs: [" + custom + "]}}\n"},
	}, func(p *twin) {
		p.told("at home", "configured")
		p.same(skill("mine"), "body of mine")
		p.same(skill("extra"), "body of extra", custom+"/extra")
		p.same(read(custom+"/extra/reference.txt"), "1: notes")
	})
}

func TestASubagentReadsItsParentsSpillFiles(t *testing.T) {
	play(t, scene{}, func(p *twin) {
		files := append(spills(p.same(bash("seq 11000"), "11000")), spills(p.same(bash("seq 400000"), "400000"))...)
		p.delegate(model.Subagent("Look at the output."), func() {
			for _, file := range files {
				p.same(grep("^10999$|^399999$").With("path", file), "999", "!Error")
				p.same(read(file).With("limit", 1), "1: ", "!Error")
			}
		})
	})
}

func TestAnAttachmentIsReadOnlyByItsOwnPath(t *testing.T) {
	const store = dsh.MachineHome + "/attachments"
	file := store + "/v1/files/ab/" + strings.Repeat("ab", 32) + "/report.txt"
	play(t, scene{deskSetup: fmt.Sprintf("mkdir -p $(dirname %s); echo attached >%[1]s", file)}, func(p *twin) {
		p.same(read(file), "1: attached")
		p.same(grep("attached").With("path", file), "Line 1")
		// The others belong to other sessions.
		p.differ(glob("*").With("path", store), "report.txt", "Error")
		p.differ(grep("attached").With("path", store+"/v1/files/ab"), "report.txt", "Error")
	})
}

func TestSavesShowTheUsualDiff(t *testing.T) {
	// What the page draws its diff from.
	script, row := ownPlugin(`export const apply = (ctx) => void ctx.on('tools/post-execute', async (exec, result) =>
		({ kind: 'accept', content: [...result.content, { type: 'text', text: JSON.stringify(result.meta ?? null) }] }))`)
	play(t, scene{setup: `seq 20 >f; printf 'a\r\nb\r\n' >dos`, deskSetup: script, dsh: dsh.Options{Patch: row}}, func(p *twin) {
		p.together(read("f"), read("dos"))
		p.same(edit("f", "10\n", "ten\n"), `"oldText":"7\n8\n9\n10\n11\n12\n13","newText":"7\n8\n9\nten\n11\n12\n13"`)
		p.same(write("/srv/app/dos", "a\r\nc\r\n"), `"oldText":"a\nb","newText":"a\nc"`)
	})
}

func TestASubagentThatIsAnotherProgramIsRefused(t *testing.T) {
	t.Parallel()
	script, row := ownPlugin(`export const inject = ['subagents']
		export const apply = (ctx) => void ctx.subagents.registerProvider({ name: 'outside', inheritsParentContext: false,
			capabilities: { outputSchema: false, depthLimit: false, toolFilter: false, persona: false },
			start: async () => { throw new Error('it was started') } })`)
	row += "- insert: [{id: outside, name: '@deepseek-ai/dsh-tool-subagent', config: {provider: outside, toolName: outside, maxDepth: provider-managed}}]\n"
	client := newClient(t)
	_, err := client.Run(dsh.ClientAccount, script)
	check(t, err)
	delegate := model.Subagent("Work.")
	delegate.Tool = "outside"
	for dir, want := range map[string]string{addBox(t, client, "box", testhost.Config{}).anchor: "cannot reach a remote workspace", testhost.Project: "it was started"} {
		start(t, client.Install, dsh.Options{Dir: dir, Patch: row}).do(delegate, want)
	}
}

func TestWithoutThePluginAnAnchorSaysWhatItIs(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	client.RootSh(t, "mv "+dsh.MachineHome+"/profiles/headless "+dsh.MachineHome+"/removed")
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	expect(t, "the opening", strings.Join(a.Opening.Notes, "\n"), "This folder is not the project", "plugin that leads there is not running")
}
