//go:build linux

package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

// pidOf returns the one process on the client whose command line holds text.
func pidOf(t *testing.T, client *dsh.Client, text string) int {
	t.Helper()
	found := processes(t, client.Machine, dsh.ClientAccount, text)
	if len(found) != 1 {
		t.Fatalf("want one process with %q, found %v", text, found)
	}
	return found[0].PID
}

const (
	serviceProcess = "dshremote serve"
	dshProcess     = "--profile headless"
)

func TestTheServiceIsRestartedAfterACrash(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	a := start(t, client.Install, dsh.Options{Dir: b.anchor})
	a.do(read("a.txt"), "on box")

	check(t, a.Send(bash("echo ran >>log; sleep 600")))
	awaitFile(t, b.Machine, "/srv/app/log")
	client.RootSh(t, fmt.Sprint("kill -KILL ", pidOf(t, client, serviceProcess)))
	turn, err := a.Await()
	check(t, err)
	expect(t, "the interrupted command", turn.Results[0], "Error")

	a.do(edit("a.txt", "on", "still on"), "updated")
	a.do(bash("cat log a.txt"), "ran\nstill on box", "!ran\nran")
	check(t, a.Finish("Done."))
}

func TestTheServiceListensOnNothing(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	start(t, client.Install, dsh.Options{Dir: b.anchor}).do(bash("uname -n"), "box")

	owned := fmt.Sprintf("pid=%d,", pidOf(t, client, serviceProcess))
	sockets := func(flags string) (lines string) {
		for line := range strings.Lines(client.RootSh(t, "ss --numeric --processes "+flags)) {
			if strings.Contains(line, owned) {
				lines += line
			}
		}
		return lines
	}
	expect(t, "the service's connections", sockets("--tcp"), b.link.Addr)
	if listening := sockets("--listening"); listening != "" {
		t.Errorf("the service listens:\n%s", listening)
	}
}

func TestNothingOutlivesDSH(t *testing.T) {
	t.Parallel()
	for _, signal := range []string{"INT", "TERM", "KILL"} {
		t.Run(signal, func(t *testing.T) {
			t.Parallel()
			client := newClient(t)
			b := addBox(t, client, "box", testhost.Config{})
			b.Sh(t, "mkdir started")
			before, err := snapshot(b.Machine, writable...)
			check(t, err)
			a := start(t, client.Install, dsh.Options{Dir: b.anchor, Mode: dsh.FullAccess})
			a.do(background("touch started/job; sleep 600 | sleep 600"), "bash-1")
			check(t, a.Send(bash("touch started/command; sleep 600 & sleep 600")))
			awaitFile(t, b.Machine, "/srv/app/started/job")
			awaitFile(t, b.Machine, "/srv/app/started/command")
			b.Sh(t, "rm started/*")

			client.RootSh(t, fmt.Sprintf("kill -%s %d", signal, pidOf(t, client, dshProcess)))

			awaitNoProcess(t, client.Machine, dsh.ClientAccount, "")
			awaitNoProcess(t, b.Machine, testhost.User, "")
			after, err := snapshot(b.Machine, writable...)
			check(t, err)
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("files are left on the machine (-before +after):\n%s", diff)
			}
		})
	}
}

func TestWithoutTheBinaryARemoteSessionFailsAndStaysOffTheAnchor(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	client.RootSh(t, "rm "+client.Binary())

	a := start(t, client.Install, dsh.Options{Dir: b.anchor})

	everyToolFails(a, client, b, "dshremote")
}
