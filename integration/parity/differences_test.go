//go:build linux

package parity

// These tests pin each place where the plugin differs from stock DSH on purpose.

import (
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

// filesDiffer checks `stat -c format` of a file on each side, and leaves the
// file out of the final comparison.
func (p *twin) filesDiffer(name, format, wantStock, wantOurs string) {
	p.t.Helper()
	p.differs = append(p.differs, testhost.Project+"/"+name)
	for s, want := range map[*side]string{p.stock: wantStock, p.ours: wantOurs} {
		if got := s.machine.RootSh(p.t, "stat --printf '"+format+"' "+name); got != want {
			p.t.Errorf("%s: %s has %s = %q, want %q", s.name, name, format, got, want)
		}
	}
}

func TestANewFileTakesTheMachinesUmask(t *testing.T) {
	play(t, scene{setup: "echo 'umask 027' | tee ~/.bashrc >~/.profile"}, func(p *twin) {
		p.same(write("new", "x"), "Created file")
		if !*overWSL { // WSL runs no start-up file for us, and so keeps its own umask.
			p.filesDiffer("new", "%a", "600", "640")
		}
	})
}

func TestASaveKeepsWhatARenameWouldLose(t *testing.T) {
	play(t, scene{
		setup: `mkdir sealed; for f in linked grouped setgid foreign guarded sealed/f; do echo old text >$f; done
			ln linked twin; chgrp team grouped; chmod 2755 setgid; chmod 664 foreign; chmod 555 sealed`,
		rootSetup: "chown other:team foreign guarded",
	}, func(p *twin) {
		for _, name := range []string{"linked", "grouped", "setgid", "foreign"} {
			p.same(read(name), "old text")
			p.same(edit(name, "old text", "text that has grown"), "updated")
			p.same(write(name, "short\n"), "Updated file")
			p.same(edit(name, "short", "SHORT"), "updated")
			p.same(read(name), "1: SHORT\n")
		}
		p.filesDiffer("linked", "%h links", "1 links", "2 links")
		p.filesDiffer("twin", "%h links", "1 links", "2 links")
		p.differ(read("twin"), "old text", "SHORT")
		p.filesDiffer("grouped", "%U:%G", "dev:dev", "dev:team")
		p.filesDiffer("setgid", "%a", "755", "2755")
		p.filesDiffer("foreign", "%U:%G %a", "dev:dev 664", "other:team 664")

		// Stock DSH replaces a file that the account may not write, and so takes it over.
		p.same(read("guarded"), "old text")
		p.differ(edit("guarded", "old", "newer"), "updated", "permission denied")
		p.filesDiffer("guarded", "%U %s", "dev 11", "other 9")

		// Nothing would be lost here, so the folder's permissions decide, as in stock DSH.
		p.same(read("sealed/f"), "old text")
		p.same(edit("sealed/f", "old", "new"), "permission denied")
	})
}

func TestRootsSaveKeepsTheOwner(t *testing.T) {
	play(t, scene{machine: testhost.Config{RootLogin: true}, setup: "echo old >f"}, func(p *twin) {
		p.same(read("f"), "old")
		p.same(edit("f", "old", "new"), "updated")
		p.filesDiffer("f", "%U:%G", "root:root", "dev:dev")
	})
}

func TestCommandsGetTheLoginEnvironmentAndNothingLocal(t *testing.T) {
	confinedAndNot(t, scene{
		setup: `mkdir ~/bin; printf '#!/bin/sh\necho own tool\n' >~/bin/tool; chmod +x ~/bin/tool
			echo 'echo Welcome; export PATH=~/bin:$PATH GREETING="two
lines" GITHUB_TOKEN=t MY_API_KEY=k DB_PASSWORD=p my_secret=s DSH_STRAY=d PAGER=less' >~/.profile`,
		dsh: dsh.Options{Env: []string{"ONLY_LOCAL=here"}},
	}, func(p *twin) {
		p.differ(bash("tool"), "command not found", "own tool\n")
		p.differ(bash(`echo "[$GREETING]"`), "[]", "[two\nlines]")
		p.differ(bash("echo [$ONLY_LOCAL]"), "[here]", "[]")
		p.differ(bash("echo [$DSH_HOME$DSH_SESSION_JSONL]"), dsh.MachineHome, "[]")
		p.same(bash("echo [$GITHUB_TOKEN$MY_API_KEY$DB_PASSWORD$my_secret$DSH_STRAY$DEEPSEEK_API_KEY] $PAGER"), "[] cat", "!Welcome")
	})
}
