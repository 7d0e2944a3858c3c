//go:build linux

package parity

import (
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

func configured(config string) string { return "- {id: dshremote, config: " + config + "}\n" }

func TestAWrongConfigurationIsNamedAtBoot(t *testing.T) {
	t.Parallel()
	a, err := newClient(t).Start(dsh.Options{Dir: testhost.Project, Patch: configured("{terminal: false, prompt: {order: first}}")})
	if err == nil {
		t.Fatalf("DSH started, and printed: %s", a.Close())
	}
	expect(t, "DSH's complaint", err.Error(), "dshremote", "unknown option", "config.terminal)", `expected a number, but got "first" (at config.prompt.order)`)
}

func TestTheSystemPromptDescribesTheMachine(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{Hide: []string{"rg", "bwrap", "perl"}})
	notes := configured(`{verbose: true, prompt: {order: -1000, notes: "Be {{careful}}.", machineNotes: {box: Production., other: Staging.}}}`)

	a := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: notes})
	section, _, _ := strings.Cut(a.Opening.System, "\n\n")
	expect(t, "the first section", section,
		`remote machine "box"`, `User "dev", system "Linux `, `login shell "/bin/bash"`, "no system-wide rg", "no sandbox", "!no bash",
		"Be {{careful}}.\nProduction.", "!Staging")

	// The notes reach the model before its first call does the machine, and then nothing changes.
	b.link.Refuse()
	offline := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: notes})
	expect(t, "with the machine down", offline.Opening.System, `remote machine "box"`, "Production.")
	check(t, b.link.Accept())
	offline.eventually(grep("on box"), "a.txt")
	for _, each := range []agent{a, offline} {
		turn, err := each.Step(read("a.txt"))
		check(t, err)
		if turn.System != each.Opening.System {
			t.Errorf("the system prompt changed %s", contrast(each.Opening.System, turn.System))
		}
	}

	off := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: configured("{prompt: {enabled: false, notes: Unseen.}}")})
	expect(t, "switched off", off.Opening.System, "!remote machine", "!Unseen", testhost.Project)
}

func TestConfiguredLimitsAndTimeoutsReachTheService(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	b.Sh(t, "seq 200000 >medium; seq 400000 >large; mkdir many; touch many/1 many/2 many/3")
	a := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: configured("{limits: {readMiB: 2, editMiB: 1, folderEntries: 2}}")})
	a.do(read("medium"), "1: 1")
	a.do(edit("medium", "199999", "x"), "exceeds the 1 MiB limit for edits")
	a.do(read("large"), "exceeds the 2097152-byte limit")
	a.do(call{Tool: "str_replace_editor", Args: args{"command": "view", "path": "/srv/app/many"}}, "more than 2 entries")

	b.link.Freeze()
	impatient := start(t, client.Install, dsh.Options{Dir: b.anchor, Patch: configured("{connectTimeout: 1s}")})
	impatient.do(read("a.txt"), "within 1s")
}
