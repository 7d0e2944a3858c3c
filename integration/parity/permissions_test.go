//go:build linux

package parity

import (
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

const (
	insideAndOutside = `echo old >a.txt; echo old >~/f; echo old >/tmp/f; mkdir sub; ln -s ~ home`
	sibling          = `mkdir /srv/app2; chown dev: /srv/app2`
)

func TestReadOnlyModeChangesNothing(t *testing.T) {
	play(t, scene{setup: insideAndOutside, dsh: dsh.Options{Mode: dsh.ReadOnly}}, func(p *twin) {
		p.told("read-only")
		p.same(read("a.txt"), "old")
		p.same(write("a.txt", "x"), denied)
		p.same(edit("a.txt", "old", "x"), denied)
		p.same(edit("a.txt", "no match", "x"), denied)
		p.same(write("new/f", "x"), denied)
		p.same(write("/tmp/new", "x"), denied)
		p.same(write("sub", "x"), denied)
		p.same(editor("create", "/srv/app/new").With("file_text", "x"), denied)
		p.same(grep("old"), "a.txt")
		p.same(bash("cat a.txt ~/f /tmp/f; echo x >/dev/null"), "old\nold\nold")
		for _, command := range []string{"echo x >a.txt", "rm a.txt", "chmod 600 a.txt", "touch /tmp/new", "touch /var/tmp/new", "mkdir ~/new"} {
			p.same(bash(command), denied)
		}
		p.same(bash("touch new; true"), "Read-only file system", "!"+denied)
		p.same(bash("touch new").Escalated(dsh.WorkspaceWrite, dsh.Allow), "approval")
	})
}

func TestWorkspaceWriteModeKeepsWritesInside(t *testing.T) {
	play(t, scene{setup: insideAndOutside, rootSetup: sibling}, func(p *twin) {
		p.told(`workspace: "/srv/app"`)
		p.same(write("/tmp/sub/new", "x"), "Created file")
		p.same(read("/home/dev/f"), "old")
		p.same(edit("/home/dev/f", "old", "x"), denied)
		for _, name := range []string{"/home/dev/f", "/home/dev/new/f", "../app2/f", "/srv/app2/f", "sub/../../f", "/var/tmp/f", "/dev/shm/f", "/tmp/../var/tmp/f", "home/new", "/etc/hosts", "/dev/null", "/srv"} {
			p.same(write(name, "x"), denied)
		}
		p.same(bash("echo new >b.txt; mkdir -p c/d; mv a.txt c"), "no output")
		// A command gets an empty /tmp of its own, each time.
		p.same(bash("ls -A /tmp; echo x >/tmp/private; cat /tmp/private"), "x")
		p.same(bash("cat /tmp/private"), "No such file")
		p.same(read("/tmp/private"), "not found")
		for _, command := range []string{"echo x >~/f", "touch home/new", "touch ../app2/f", "touch /var/tmp/f", "rm ~/f"} {
			p.same(bash(command), denied)
		}
		p.same(bash("touch new").With("workdir", "/home/dev"), denied)
		p.same(bash("touch /srv/app/from-outside").With("workdir", "/home/dev"), "no output")
		p.same(bash("ls /dev; touch /dev/shm/private"), "null\n")
		p.same(bash("echo 'Read-only file system' >&2; exit 1"), denied)
		p.same(bash("echo 'bwrap: pretending' >&2; exit 1"), "bwrap: pretending")

		// The sandbox follows the folder's name, not the folder that once had it.
		for _, s := range p.sides() {
			s.machine.RootSh(p.t, "mv /srv/app /srv/old; install -d -o dev -g dev /srv/app")
		}
		p.same(bash("touch after; ls"), "after", "!b.txt")
		p.same(write("sub/new", "x"), "Created file")
	})
}

func TestFullAccessIsLimitedOnlyByTheAccount(t *testing.T) {
	play(t, scene{setup: insideAndOutside, rootSetup: sibling, dsh: dsh.Options{Mode: dsh.FullAccess}}, func(p *twin) {
		p.same(write("/home/dev/new/f", "x"), "Created file")
		p.same(write("../app2/f", "x"), "Created file")
		p.same(read("home/f"), "old")
		p.same(edit("/home/dev/f", "old", "new"), "updated")
		p.same(write("/etc/new", "x"), "permission denied")
		p.same(write("/dev/null", "x"), "not a regular file")
		p.same(read("/etc/passwd").With("limit", 1), "sshd")
		p.same(edit("/etc/passwd", "sshd:x", "x"), "permission denied")
		p.same(bash("touch ~/by-bash /var/tmp/by-bash; cat /tmp/f"), "old")
		p.same(bash("touch /etc/new"), "Permission denied", "!"+denied)

		for _, s := range p.sides() {
			s.machine.RootSh(p.t, "rm -r /srv/app")
		}
		p.same(bash("pwd"), "ENOENT")
		p.same(read("a.txt"), "not found")
		p.same(grep("old"), "Error")
		p.same(bash("pwd").With("workdir", "/srv"), "/srv")
	})
}

func TestAnApprovedEscalationHoldsForOneCall(t *testing.T) {
	play(t, scene{setup: insideAndOutside, dsh: dsh.Options{Mode: dsh.ReadOnly, Approver: true}}, func(p *twin) {
		p.same(bash("touch one").Escalated(dsh.WorkspaceWrite, dsh.Allow), "no output")
		p.same(bash("touch two"), denied)
		p.same(bash("touch ~/one").Escalated(dsh.WorkspaceWrite, dsh.Allow), denied)
		p.same(bash("touch ~/two").Escalated(dsh.FullAccess, dsh.Allow), "no output")
		p.same(bash("touch ~/three").Escalated(dsh.FullAccess, "no reason"), "rejected")
		p.same(background("touch ~/four").Escalated(dsh.FullAccess, dsh.Allow), "bash-1")
		p.same(jobWait("bash-1"), "exit code: 0")
		p.same(write("three", "x").Escalated(dsh.WorkspaceWrite, dsh.Allow), "Created file")
		p.same(edit("three", "x", "y"), denied)
		p.same(write("/home/dev/five", "x").Escalated(dsh.WorkspaceWrite, dsh.Allow), denied)
		p.same(write("/home/dev/five", "x").Escalated(dsh.FullAccess, dsh.Allow), "Created file")
		p.same(edit("/home/dev/five", "x", "y").Escalated(dsh.FullAccess, "no reason"), "rejected")
		p.same(edit("/home/dev/five", "x", "z").Escalated(dsh.FullAccess, dsh.Allow), "updated")
	})
}

func TestRootIsConfinedToo(t *testing.T) {
	play(t, scene{
		machine:   testhost.Config{RootLogin: true},
		rootSetup: "chown root: .; echo old >closed; chmod 0 closed",
	}, func(p *twin) {
		p.same(bash("id -u; touch inside"), "0")
		p.same(bash("touch /etc/outside"), denied)
		p.same(write("/root/outside", "x"), denied)
		p.same(read("closed"), "old")
		p.same(edit("closed", "old", "new"), "updated")
		p.same(write("new/f", "x"), "Created file")
	})
}

func TestAWorkspaceMayBeTheHomeOrLieInTmp(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{testhost.Home, "/tmp/project", "/"} {
		t.Run(dir, func(t *testing.T) {
			play(t, scene{setup: "mkdir /tmp/project", dsh: dsh.Options{Dir: dir}}, func(p *twin) {
				p.same(bash("pwd"), dir+"\n")
				p.same(write(dir+"/tmp/f", "x"), "Created file")
				p.same(edit("tmp/f", "x", "y"), "updated")
				p.same(bash("cat tmp/f; touch tmp/g"), "y")
				p.same(write("/var/tmp/f", "x"))
			})
		})
	}
}
