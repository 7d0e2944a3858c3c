//go:build linux

package parity

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

// box is a machine that a client knows, reached through a relay.
type box struct {
	*testhost.Host
	link   *testhost.Relay
	anchor string
}

// addBox starts a machine whose a.txt says "on NAME", and opens its project.
func addBox(t *testing.T, client *dsh.Client, name string, cfg testhost.Config) box {
	t.Helper()
	cfg.Hostname = name
	host := testhost.New(t, cfg)
	host.Sh(t, "echo on "+name+" >a.txt; echo rule of "+name+" >AGENTS.md")
	link := testhost.NewRelay(t, host.Addr, 0)
	anchor, err := client.Connect(name, host, link.Addr, testhost.Project)
	check(t, err)
	return box{host, link, anchor}
}

// everyToolFails checks that no tool works, and that none acts on the anchor in its place.
func everyToolFails(a agent, client *dsh.Client, b box, wants ...string) {
	a.t.Helper()
	before, err := snapshot(client.Machine, b.anchor)
	check(a.t, err)
	for _, c := range []call{
		read("a.txt"), read("/etc/passwd"), write("refused", "x"), edit("a.txt", "on", "off"),
		editor("view", testhost.Project), glob("*"), grep("."), bash("touch refused"),
	} {
		if c.Tool == "edit" { // DSH itself may refuse it first, for want of a read
			a.do(c, "Error")
		} else {
			a.do(c, append([]string{"Error"}, wants...)...)
		}
	}
	if after, err := snapshot(client.Machine, b.anchor); err != nil || fmt.Sprint(before) != fmt.Sprint(after) {
		a.t.Errorf("the anchor changed from %v to %v (%v)", before, after, err)
	}
	expect(a.t, "the machine's files", b.Sh(a.t, "ls; cat a.txt"), "!refused", "!off")
}

func TestMachinesWithTheSameProjectPathNeverMix(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	client.RootSh(t, "echo on near >a.txt; echo rule of near >AGENTS.md; chown -R "+dsh.ClientAccount+" .")
	red, blue := addBox(t, client, "red", testhost.Config{}), addBox(t, client, "blue", testhost.Config{})
	local := start(t, client.Install, dsh.Options{Dir: testhost.Project, Companions: []string{red.anchor, blue.anchor}})
	sessions := map[string]*model.Session{"near": local.Session, "red": local.Companions[red.anchor], "blue": local.Companions[blue.anchor]}

	// All three sessions of the one DSH make each call at the same time. NAME stands for the machine's name.
	atOnce := func(c call, want string) {
		t.Helper()
		for _, session := range sessions {
			check(t, session.Send(c))
		}
		for name, session := range sessions {
			turn, err := session.Await()
			check(t, err)
			expect(t, fmt.Sprint(name, ": ", c), turn.Results[0], strings.ReplaceAll(want, "NAME", name))
		}
	}
	for name, session := range sessions {
		expect(t, name, strings.Join(session.Opening.Notes, "\n"), "rule of "+name)
	}
	atOnce(read("a.txt"), "on NAME")
	atOnce(read("/srv/app/a.txt"), "on NAME")
	atOnce(edit("/srv/app/a.txt", "on", "still on"), "updated")
	atOnce(editor("view", "/srv/app/a.txt"), "still on NAME")
	atOnce(write("/srv/app/new", "x"), "Created file")
	atOnce(bash("uname -n | tee /srv/app/by-$(uname -n)").With("workdir", "/"), "NAME")
	atOnce(glob("by-*").With("path", testhost.Project), "by-NAME")
	atOnce(grep("still"), "still on NAME")
	atOnce(read("/proc/sys/kernel/hostname"), "NAME")

	for name, m := range map[string]*testhost.Machine{"near": client.Machine, "red": red.Machine, "blue": blue.Machine} {
		want := fmt.Sprintf("AGENTS.md\na.txt\nby-%s\nnew\nstill on %[1]s\n", name)
		if got := m.RootSh(t, "ls; cat a.txt"); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	local.neverSaw(red.anchor, blue.anchor)
}

func TestARemoteSessionReachesNoLocalFileAndNoOtherMachine(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	own, foreign := addBox(t, client, "own", testhost.Config{}), addBox(t, client, "foreign", testhost.Config{})
	const credentials = dsh.MachineHome + "/.credentials.yaml"
	secrets := []string{credentials, "/home/" + dsh.ClientAccount + "/notes", "/tmp/notes", "/tmp/dsh-spill-abcdef/session-000000000000/notes"}
	for _, name := range secrets {
		check(t, client.WriteFile(dsh.ClientAccount, name, "OTHER_KEY: "+decoy+"\n", 0o600))
	}
	a := start(t, client.Install, dsh.Options{Dir: own.anchor, Mode: dsh.FullAccess})

	// The model may read its spill file, which is local. That opens no way to the files around it.
	spill := randomName.FindString(a.do(bash("seq 11000"), "dsh-spill-"))
	a.do(read(spill).With("limit", 1), "1: 1")
	a.do(write(spill, "x"), "Error")
	planted := path.Dir(spill) + "/link"
	client.RootSh(t, "ln -s "+credentials+" "+planted)
	own.Sh(t, "ln -s "+credentials+" link")
	a.do(grep("OTHER_KEY").With("path", path.Dir(spill)), "!Found")

	relative := strings.Repeat("../", strings.Count(own.anchor, "/")-strings.Count(dsh.MachineHome, "/")) + path.Base(credentials)
	for _, name := range append(secrets, "link", planted, relative, path.Dir(spill)+"/../../notes", dsh.MachineHome+"/AGENTS.md/../.credentials.yaml") {
		a.do(read(name), "Error")
		a.do(editor("view", name), "Error")
		a.do(grep("OTHER_KEY").With("path", name), "Error")
		a.do(bash("cat "+name), "No such file")
	}
	a.do(grep("OTHER_KEY").With("path", "/tmp"), "No matches")
	a.do(glob("*").With("path", dsh.MachineHome), "Error")
	a.do(editor("view", dsh.MachineHome), "Error")
	a.do(write(dsh.MachineHome+"/AGENTS.md", "x"), "Error")
	a.do(bash("env; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep DEEPSEE[K]"), "!DEEPSEEK")

	for _, c := range []call{
		read(foreign.anchor + "/a.txt"), write(foreign.anchor+"/new", "x"), editor("view", foreign.anchor),
		grep("on").With("path", foreign.anchor), glob("*").With("path", foreign.anchor), bash("touch new").With("workdir", foreign.anchor),
	} {
		a.do(c, "Error")
	}
	a.neverSaw(decoy, dsh.APIKey, "on foreign")
	expect(t, "the other machine", foreign.Sh(t, "ls"), "!new")
	expect(t, "DSH's home", client.RootSh(t, "ls "+dsh.MachineHome), "!AGENTS.md")
}

func TestARemovedMachineStrandsItsWorkspaceUntilItIsAddedAgain(t *testing.T) {
	t.Parallel()
	const stranded = "machine is no longer configured"
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	cli := func(args ...string) {
		t.Helper()
		_, err := client.CLI(args...)
		check(t, err)
	}
	running := start(t, client.Install, dsh.Options{Dir: b.anchor})
	running.do(read("a.txt"), "on box")

	cli("machine", "remove", "box")
	everyToolFails(running, client, b, stranded, "machine add")
	late := start(t, client.Install, dsh.Options{Dir: b.anchor})
	everyToolFails(late, client, b, stranded)

	// The old name for another destination is another machine.
	addBox(t, client, "box", testhost.Config{})
	running.do(read("a.txt"), stranded)
	cli("machine", "remove", "box")

	identity, err := client.Identity(b.Host)
	check(t, err)
	cli("machine", "add", "renamed", b.Login+"@"+b.link.Addr, "--identity", identity)
	for _, a := range []agent{running, late} {
		a.do(read("a.txt"), "on box")
		a.do(bash("echo resumed >>log"), "no output")
		a.neverSaw(b.anchor)
	}
	expect(t, "the machine", b.Sh(t, "cat log"), "resumed\nresumed\n")
}

func TestAChangedHostKeyIsRefused(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	recorded, err := b.HostKey()
	check(t, err)
	check(t, b.ReplaceHostKey())
	presented, err := b.HostKey()
	check(t, err)
	logins := strings.Count(b.Log(), "Accepted publickey")

	a := start(t, client.Install, dsh.Options{Dir: b.anchor})

	everyToolFails(a, client, b, ssh.FingerprintSHA256(recorded), ssh.FingerprintSHA256(presented))
	if now := strings.Count(b.Log(), "Accepted publickey"); now != logins {
		t.Errorf("%d logins went to the changed key", now-logins)
	}
}

func TestAnOfflineMachineIsAnErrorUntilItIsBack(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	b.link.Refuse()
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	everyToolFails(a, client, b, "box", "refused", "!not found")

	check(t, b.link.Accept())
	a.eventually(read("a.txt"), "on box")

	// What was read before the link dropped can still be edited after it.
	b.link.Cut()
	a.eventually(bash("echo back"), "back")
	a.do(edit("a.txt", "on", "back on"), "updated")
	a.neverSaw(b.anchor)
}

func TestAMachineThatCannotConfineRefusesConfinedCommands(t *testing.T) {
	t.Parallel()
	for name, cfg := range map[string]testhost.Config{
		"no bwrap":     {Hide: []string{"bwrap", "perl"}},
		"broken bwrap": {Hide: []string{"perl"}, Programs: map[string]string{"bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := newClient(t)
			b := addBox(t, client, "box", cfg)
			a := start(t, client.Install, dsh.Options{Dir: b.anchor, Approver: true})

			a.do(bash("touch unconfined"), "Error", "bubblewrap", dsh.FullAccess)
			a.do(background("touch unconfined"), "Error", "bubblewrap")
			a.do(write("inside", "x"), "Created file")
			a.do(write("/home/dev/outside", "x"), denied)
			a.do(grep("on box"), "a.txt")
			a.do(bash("ls").Escalated(dsh.FullAccess, dsh.Allow), "inside", "!unconfined")
		})
	}
}
