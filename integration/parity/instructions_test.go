//go:build linux

package parity

import (
	"fmt"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
)

func TestInstructionFilesAreLoadedAndFollowed(t *testing.T) {
	play(t, scene{
		setup: `mkdir -p .git pkg/web/a/b pkg/web/c pkg/web/d pkg/web/e pkg/web/linked pkg/sibling
			echo root rule >AGENTS.md; echo middle rule >pkg/CLAUDE.md; echo sibling rule >pkg/sibling/AGENTS.md; echo x >pkg/sibling/f
			cd pkg/web; echo own rule >AGENTS.md; echo personal rule >AGENTS.local.md; ln -s AGENTS.md CLAUDE.md
			for d in a a/b c d e; do echo "rule of $d" >$d/AGENTS.md; echo x >$d/f; done
			echo linked rule >~/rules; ln -s ~/rules linked/AGENTS.md; echo x >linked/f; echo x >f`,
		rootSetup: "echo beyond the repository >/srv/AGENTS.md",
		deskSetup: "echo global rule >AGENTS.md",
		dsh:       dsh.Options{Dir: "/srv/app/pkg/web"},
	}, func(p *twin) {
		p.told("global rule", "root rule", "middle rule", "own rule", "personal rule", "!beyond", "!rule of")
		p.same(read("a/b/f"), "1: x")
		p.told("rule of a\n", "rule of a/b")
		p.same(read("a/f"), "1: x")
		p.told("!rule")
		p.same(write("c/new", "x"), "Created file")
		p.told("rule of c")
		p.same(read("d/missing"), "not found")
		p.same(read("linked/f"), "1: x")
		p.told("linked rule")
		p.same(read("../sibling/f"), "1: x")

		p.same(read("AGENTS.md"), "own rule")
		p.same(edit("AGENTS.md", "own rule", "edited rule"), "updated")
		p.told("edited rule")
		p.same(bash("echo shell rule >a/AGENTS.md"), "no output")
		p.same(read("f"), "1: x")
		p.sh("echo ROOT RULE >AGENTS.md")
		p.same(read("a/f"), "1: x")
		p.told("ROOT RULE")
		p.same(bash("rm c/AGENTS.md; echo new rule >CLAUDE.local.md"), "no output")
		p.same(glob("f"), "a/f")
		p.same(read("c/new"), "1: x")
		p.same(write("fresh/AGENTS.md", "fresh rule"), "Created file")
		p.told("fresh rule")
		p.sh("echo relinked rule >~/rules")
		p.same(read("linked/f"), "1: x")
		p.told("relinked rule")
	})
}

func TestNestedInstructionsAreFoundByAbsolutePath(t *testing.T) {
	play(t, scene{setup: "mkdir a b; for d in a b; do echo rule of $d >$d/AGENTS.md; echo x >$d/f; done"}, func(p *twin) {
		p.same(read("/srv/app/a/f"), "1: x")
		p.told("rule of a")
		p.same(write("/srv/app/b/g", "x"), "Created file")
		p.told("rule of b")
	})
}

func TestUnusableInstructionFilesAreSkipped(t *testing.T) {
	play(t, scene{
		setup: `mkdir AGENTS.md; mkfifo CLAUDE.md; ln -s AGENTS.local.md AGENTS.local.md; echo usable rule >CLAUDE.local.md
			mkdir a; cd a; echo x >f; printf 'a\0' >AGENTS.md; echo closed >CLAUDE.md; chmod 0 CLAUDE.md; seq 400000 >AGENTS.local.md; seq 20000 >CLAUDE.local.md`,
		// With no repository, the workspace is the root.
		rootSetup: "echo above >/srv/AGENTS.md",
	}, func(p *twin) {
		p.told("usable rule", "!above")
		p.same(read("a/f"), "1: x")
		p.same(bash("rmdir AGENTS.md; echo now a file >AGENTS.md; mkdir .git"), "no output")
		p.same(read("a/f"), "1: x")
	})
}

func TestCallsOfOneStepKeepTheirOrder(t *testing.T) {
	play(t, scene{setup: "for i in $(seq 30); do mkdir d$i; echo text $i >d$i/f; done; echo rule >d7/AGENTS.md; mkfifo fifo"}, func(p *twin) {
		var reads, edits, commands []call
		for i := 1; i <= 30; i++ {
			name := fmt.Sprintf("d%d/f", i)
			reads = append(reads, read(name))
			edits = append(edits, edit(name, "text", "edited"))
			commands = append(commands, bash("cat "+name), grep("edited").With("path", name))
		}
		expect(p.t, "reads", p.together(reads...), "text 30", "!Error")
		expect(p.t, "edits", p.together(edits...), "!Error")
		expect(p.t, "commands", p.together(commands[:24]...), "edited 12", "!Error")
		expect(p.t, "errors", p.together(read("missing"), read("fifo"), read("d1/f"), glob("AGENTS.md"), read("d1")), "edited 1")
		expect(p.t, "a chain", p.together(
			write("g", "one"), edit("g", "one", "two"), edit("g", "one", "three"), bash("cat g; echo four >g"),
			edit("g", "four", "five"), read("g"), edit("g", "four", "six"), grep("six"), bash("rm g"), read("g"), write("g", "seven"),
		), stale, "Line 1: six", "Created file")
	})
}

func TestSubagentsWorkOnTheSameMachine(t *testing.T) {
	play(t, scene{setup: "echo root rule >AGENTS.md; echo old >a.txt"}, func(p *twin) {
		p.same(read("a.txt"), "old")
		p.delegate(model.Subagent("Change a.txt."), func() {
			p.told("root rule")
			p.same(bash("pwd; uname -n"), "/srv/app\nfar")
			p.same(edit("a.txt", "old", "new"), "requires reading")
			p.same(editor("view", "/srv/app/a.txt"), "old")
			p.same(edit("a.txt", "old", "new"), "updated")
			p.same(grep("new"), "a.txt")
			p.same(write("/home/dev/f", "x"), denied)
		})
		p.same(edit("a.txt", "new", "newer"), stale)
		p.same(read("a.txt"), "new")
	})
}
