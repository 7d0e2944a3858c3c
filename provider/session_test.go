//go:build unix

package provider

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/files"
)

// agent is a session in a local folder.
type agent struct {
	*Session
	t *testing.T
}

func newAgent(t *testing.T) agent {
	p := New(Config{})
	t.Cleanup(p.Close)
	return agent{p.NewSession(Place{Path: t.TempDir()}), t}
}

func (a agent) path(name string) string { return filepath.Join(a.workspace.Path, name) }

func (a agent) put(name, content string) {
	a.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(a.path(name)), 0o700), os.WriteFile(a.path(name), []byte(content), 0o600)); err != nil {
		a.t.Fatal(err)
	}
}

func (a agent) resolve(ctx context.Context, name string) (Target, *Info) {
	a.t.Helper()
	target, info, err := a.providers.FS.Resolve(ctx, Place{Path: a.path(name)})
	if err != nil {
		a.t.Fatal(err)
	}
	return target, info
}

// expect checks what the snapshot of a tool call says of a file.
func (a agent) expect(call, name, want string) {
	a.t.Helper()
	got := "unknown"
	if probed, known := a.Snapshot(call)[a.path(name)]; probed.Info != nil {
		got = "present"
	} else if known {
		got = "absent"
	}
	if got != want {
		a.t.Errorf("after call %s, %s is %s, not %s", call, name, got, want)
	}
}

func TestTheLastOfAStepsReadsTakesTheSnapshotForAll(t *testing.T) {
	a := newAgent(t)
	reads := a.ToolCalls(t.Context(), "1", 2)
	a.resolve(reads, "early/f")
	a.expect("1", "AGENTS.md", "unknown")

	a.put("early/AGENTS.md", "")
	a.resolve(reads, "last/f")
	a.expect("1", "early/AGENTS.md", "present")
	a.expect("1", "last/AGENTS.md", "absent")

	a.put("last/AGENTS.md", "")
	a.resolve(reads, "again/f")
	a.expect("1", "again/AGENTS.md", "absent")
	a.expect("1", "last/AGENTS.md", "present")

	a.EnterStep(1)
	a.expect("1", "AGENTS.md", "unknown")
	a.resolve(a.ToolCall(t.Context(), "2"), "f")
	a.expect("2", "again/AGENTS.md", "unknown")
	a.expect("2", "early/AGENTS.md", "present")
}

func TestOnlyACallsLatestRequestGivesItsSnapshot(t *testing.T) {
	a := newAgent(t)
	ctx := a.ToolCall(t.Context(), "1")
	earlier := trailerFor(ctx, "", "")
	reply, err := a.providers.host("").ask(ctx, earlier.script)
	if err != nil {
		t.Fatal(err)
	}
	earlier.accept(reply)
	a.expect("1", "AGENTS.md", "absent")

	trailerFor(ctx, "", "").accept(nil) // It may have changed anything.
	earlier.accept(reply)
	a.expect("1", "AGENTS.md", "unknown")
}

func TestOnlyValidTextComesWithAResolve(t *testing.T) {
	a := newAgent(t)
	ctx := a.ToolCall(t.Context(), "1")
	for name, file := range map[string]struct {
		content string
		held    bool
	}{"text": {"a\r\n", true}, "binary": {"a\x00", false}, "large": {strings.Repeat("a", files.InlineRead+1), false}} {
		a.put(name, file.content)
		target, info := a.resolve(ctx, name)
		if text, held := a.providers.FS.HeldText(ctx, target, info); held != file.held || held && text != file.content {
			t.Errorf("%s gave %.20q, %t", name, text, held)
		}
	}
}
