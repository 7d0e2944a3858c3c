package files

import (
	"path"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// Whatever a machine answers, what is accepted has clean paths, plain names and no negative size.
func FuzzAnswers(f *testing.F) {
	const status = "81a4 644 0 0 1 3 1 1 2026-01-01 00:00:00.1 +0000 2026-01-01 00:00:00.1 +0000"
	for _, seed := range []string{
		"",
		"#look\n/a/../b#version\n" + status + "#content\nabc#snapshot\n01\n" + status + "\n#wanted\n/b#content\nx",
		"#look\n/a#error\nstat: cannot statx: Not a directory#dangling\n",
		"#look\n/d#version\n" + status + "#entries\n" + status + " ./f/\na1ff" + status[4:] + " ./l/\n#link\nl#look\n/x#version\n" + status,
		"#look\n/d#version\n" + status + "#entries\n" + status + " ./../\n",
		"#look\n/f#version\n" + status + "#piece\nabcdef#write\ncat: write error: No space left on device\n#refused\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		reply, err := shell.NewSections(strings.NewReader(answer+"#end\n"), "#").Reply()
		if err != nil {
			return
		}
		check := func(state State) {
			if !path.IsAbs(state.Real) || state.Real != path.Clean(state.Real) || strings.ContainsRune(state.Real, 0) || state.Info != nil && state.Info.Size < 0 {
				t.Fatalf("accepted %+v", state)
			}
		}
		if outcome, err := (Save{Real: "/f"}).outcome(reply, stage{path: "/stage"}); err == nil {
			check(outcome.State)
		}
		listing, _ := ParseListing(reply)
		for _, entry := range listing.Entries {
			if check(entry.State); path.Dir(path.Join("/dir", entry.Name)) != "/dir" {
				t.Fatalf("the name %q leads out of its folder", entry.Name)
			}
		}
		states, _ := ParseSnapshot(reply, []Watched{{Path: "/a"}, {Path: "/b", WantContent: true}})
		for name, state := range states {
			if check(state); name != "/a" && name != "/b" {
				t.Fatalf("nobody asked about %q", name)
			}
		}
		if data, _ := (piece{length: 3, reply: reply}).content(new("")); len(data) > 3 {
			t.Fatalf("a piece of 3 bytes has %d", len(data))
		}
	})
}
