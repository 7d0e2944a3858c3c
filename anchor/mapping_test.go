package anchor

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryPlaceMapsToAFolderOfItsOwnAndBack(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", " ", ".", "%", "%2F", "%2e", "\xff", "\n", ":", `\`, "AGENTS.md", markerName})
	name := rapid.Map(rapid.SliceOfN(piece, 1, 3), func(pieces []string) string { return strings.Join(pieces, "") })
	names := rapid.SliceOfN(name.Filter(func(name string) bool { return name != "." && name != ".." }), 0, 3)
	store := Open(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		place := Place{"box", path.Join(slices.Insert(names.Draw(t, "workspace"), 0, "/")...)}
		dir, err := store.Create(place)
		if _, inside := below(store.root(), dir); err != nil || !inside {
			t.Fatalf("Create gave %q, %v", dir, err)
		}
		// DSH appends what the model wrote as it is.
		file := rapid.SampledFrom([]string{"", "f", "%41", "sub/é f"}).Draw(t, "file")
		if got, routed, err := store.Locate(filepath.Join(dir, file)); got != (Place{"box", path.Join(place.Path, file)}) || !routed || err != nil {
			t.Fatalf("%q leads to %q, %v", dir, got, err)
		}
		if store.Removed(filepath.Join(dir, file)) || store.Removed(filepath.Join(store.root(), "box")) {
			t.Fatal("a folder in or above a workspace counts as removed")
		}
		if err := store.Remove(place); err != nil || !store.Removed(dir) {
			t.Fatalf("the workspace is still there: %v", err)
		}
	})
}

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"a", "%2F", "%2e%2E", "con.txt ", "\xff%ff", "AGENTS.md"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, name string, windows bool) {
		if name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
			return
		}
		if back := unescape(escape(name, windows)); back != name {
			t.Fatalf("it comes back as %q", back)
		}
		if plain := unescape(name); plain == "." || plain == ".." || strings.ContainsAny(plain, "/\x00") {
			t.Fatalf("a folder of that name would stand for %q", plain)
		}
	})
}
