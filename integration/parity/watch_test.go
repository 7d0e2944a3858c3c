//go:build linux

package parity

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

//go:embed testdata/feed.mjs
var feed string

// There is no oracle: DSH 0.1.0 has no watch.
func TestTheFileTreeOfTheNextDSHLearnsOfChanges(t *testing.T) {
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{Programs: map[string]string{"cksum": "#!/bin/sh\necho >>/tmp/polls; exec md5sum\n"}})
	b.Sh(t, "mkdir dir")
	const plugin, log = dsh.MachineHome + "/profiles/feed.mjs", "/tmp/feed"
	check(t, client.WriteFile(dsh.ClientAccount, plugin, feed, 0o644))
	a := start(t, client.Install, dsh.Options{
		Dir: b.anchor, Patch: fmt.Sprintf("- insert: [{id: feed, name: %s, config: {root: %q, paths: [dir, a.txt, new], log: %s}}]\n", plugin, b.anchor, log),
	})
	learns := func(line string) {
		t.Helper()
		testhost.Eventually(t, func() error {
			if learned, _ := client.ReadFile(log); !strings.Contains(learned, line+"\n") {
				return fmt.Errorf("no %q in %q", line, learned)
			}
			return nil
		})
	}

	learns("early: cancelled\nready")
	b.Sh(t, ": >dir/f")
	learns("dir: directory")
	b.Sh(t, ": >new")
	learns("new: file")
	b.Sh(t, "rm a.txt")
	learns("a.txt: absent")

	a.do(bash("echo more >new"))
	testhost.Eventually(t, func() error {
		before := b.Sh(t, "wc -l </tmp/polls")
		if time.Sleep(1600 * time.Millisecond); b.Sh(t, "wc -l </tmp/polls") != before {
			return errors.New("the machine is still polled")
		}
		return nil
	})
	if learned, _ := client.ReadFile(log); learned != "early: cancelled\nready\ndir: directory\nnew: file\na.txt: absent\nclosed\n" {
		t.Errorf("the feed learned %q", learned)
	}
}
