//go:build linux

package parity

import (
	"fmt"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

func TestAnAgentSeesAnOutageAsADelayOrIsToldTheTruth(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: configured("{reconnectWait: 1s}")})
	goOffline := func() { b.link.Refuse(); b.link.Cut() }
	const awaitGo = "until [ -e go ]; do sleep 0.05; done"

	a.do(background("echo first; touch job; "+awaitGo+"; echo last; exit 4"), "bash-1")
	check(t, a.Send(bash("echo before; touch command; "+awaitGo+"; echo after; touch ended; exit 3")))
	awaitFile(t, b.Machine, "/srv/app/job")
	awaitFile(t, b.Machine, "/srv/app/command")
	goOffline()
	b.Sh(t, "touch go")
	awaitFile(t, b.Machine, "/srv/app/ended")
	check(t, b.link.Accept())
	turn, err := a.Await()
	check(t, err)
	expect(t, "the command", turn.Results[0], "before\nafter\n", "exit code: 3", "!Error")
	a.do(model.JobWait("bash-1"), "first\nlast\n", "exit code: 4")

	check(t, a.Send(bash("touch sleeping; sleep 600").With("timeoutMs", 8000)))
	awaitFile(t, b.Machine, "/srv/app/sleeping")
	goOffline()
	turn, err = a.Await()
	check(t, err)
	expect(t, "the command that timed out", turn.Results[0], "unconfirmed: the kill is queued")
	a.do(read("a.txt"), "machine box has been unreachable")

	check(t, b.link.Accept())
	awaitNoProcess(t, b.Machine, testhost.User, "sleep 600")
	a.do(read("a.txt"), "on box")
	a.neverSaw(b.anchor)
	check(t, a.Finish("Done."))
}

func TestTheNextDSHEndsWhatOneLeftThatWasKilledWithItsService(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	start(t, client.Install, dsh.Options{Dir: b.anchor}).do(background("touch job; sleep 600"), "bash-1")
	awaitFile(t, b.Machine, "/srv/app/job")
	client.RootSh(t, fmt.Sprint("kill -KILL ", pidOf(t, client, serviceProcess), " ", pidOf(t, client, dshProcess)))
	awaitNoProcess(t, b.Machine, testhost.User, "sshd")
	if len(processes(t, b.Machine, testhost.User, "sleep 600")) == 0 {
		t.Fatal("the job did not outlive its link")
	}

	next := start(t, client.Install, dsh.Options{Dir: b.anchor})
	awaitNoProcess(t, b.Machine, testhost.User, "sleep 600")
	check(t, next.Finish("Done."))
	awaitNoProcess(t, b.Machine, testhost.User, "")
	expect(t, "the machine's memory", b.Sh(t, "ls /dev/shm"), "!dshremote")
}

func TestRemovingAWorkspaceStopsItsSessionUntilItIsAddedAgain(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	a.do(read("a.txt"), "on box")

	_, err := client.CLI("workspace", "remove", "box:"+testhost.Project)
	check(t, err)
	for _, c := range []call{read("a.txt"), write("refused", "x"), grep("."), bash("touch refused")} {
		a.do(c, "no longer a remote workspace")
	}
	expect(t, "the machine's files", b.Sh(t, "ls"), "!refused")

	_, err = client.CLI("workspace", "add", "box:"+testhost.Project)
	check(t, err)
	a.do(bash("cat a.txt"), "on box")
}
