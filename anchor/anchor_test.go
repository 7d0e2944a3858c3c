package anchor

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRoutesFollowTheSharedTable(t *testing.T) {
	type row struct{ Local, Dir, Machine, Path string }
	var table struct {
		Workspaces, Adopted, Cases []row
		StrayMarkers               []string
	}
	data, err := os.ReadFile("testdata/routes.json")
	must(t, err)
	must(t, json.Unmarshal(data, &table))

	top := Canonical(t.TempDir())
	store := Open(filepath.Join(top, "home/dshremote"))
	for _, workspace := range table.Workspaces {
		dir, err := store.Create(Place{workspace.Machine, workspace.Path})
		if want := filepath.Join(top, workspace.Dir); err != nil || dir != want {
			t.Fatalf("Create(%v) = %q, %v; want %q", workspace, dir, err, want)
		}
	}
	for _, adopted := range table.Adopted {
		must(t, store.Adopt(filepath.Join(top, adopted.Dir), Place{adopted.Machine, adopted.Path}))
	}
	for _, dir := range table.StrayMarkers {
		must(t, os.MkdirAll(filepath.Join(top, dir), 0o700))
		must(t, os.WriteFile(filepath.Join(top, dir, markerName), []byte(`{"version":1,"machine":"box-1","path":"/srv/app"}`), 0o600))
	}
	for _, c := range table.Cases {
		got, ok, err := store.Locate(top + "/" + c.Local)
		if want := (Place{c.Machine, c.Path}); err != nil || got != want || ok != (c.Machine != "") {
			t.Errorf("Locate(%q) = %v, %v, %v; want %v", c.Local, got, ok, err, want)
		}
	}
	if listed, err := store.List(); err != nil || len(listed) != len(table.Workspaces)+len(table.Adopted) {
		t.Errorf("List() = %v, %v", listed, err)
	}
}

func TestEveryNameEscapesReversiblyAndPortably(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"con", "NUL", ".", " ", "%", "%2E", "\xff", ":", "\\", "AGENTS.md"}))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 1, 3).Draw(t, "pieces"), "")
		if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
			t.Skip()
		}
		for _, windows := range []bool{false, true} {
			if got := unescape(escape(name, windows)); got != name {
				t.Fatalf("%q came back as %q", name, got)
			}
		}
		escaped := escape(name, true)
		if !utf8.ValidString(escaped) || strings.ContainsAny(escaped, "<>:\"\\|?*\n") ||
			strings.TrimRight(escaped, ". ") != escaped || windowsDevice.MatchString(escaped) || ourFiles.MatchString(escaped) {
			t.Fatalf("%q is no portable name", escaped)
		}
	})
}

func TestADamagedMarkerIsReportedAndKept(t *testing.T) {
	for _, content := range []string{"", "{", "null", `{"version":1}`, `{"version":1,"machine":"other","path":"/srv/app"}`, `{"version":2}`} {
		store := Open(t.TempDir())
		place := Place{"box-1", "/srv/app"}
		dir, err := store.Create(place)
		must(t, err)
		file := filepath.Join(dir, markerName)
		must(t, os.WriteFile(file, []byte(content), 0o600))

		_, ok, err := store.Locate(filepath.Join(dir, "x"))
		if _, typed := errors.AsType[*MarkerError](err); !ok || !typed || strings.Contains(err.Error(), dir) {
			t.Errorf("%q: Locate gave %v, %v", content, ok, err)
		}
		if _, err := store.Create(place); err == nil {
			t.Errorf("%q: Create succeeded", content)
		}
		if kept, _ := os.ReadFile(file); string(kept) != content {
			t.Errorf("%q was rewritten as %q", content, kept)
		}
	}
}

func TestRemoveKeepsNestedAnchorsAndForeignFiles(t *testing.T) {
	store := Open(t.TempDir())
	outer, inner := Place{"box-1", "/srv"}, Place{"box-1", "/srv/app"}
	outerDir, err := store.Create(outer)
	must(t, err)
	innerDir, err := store.Create(inner)
	must(t, err)
	notes := filepath.Join(outerDir, "notes.txt")
	must(t, os.WriteFile(notes, nil, 0o600))

	must(t, store.Remove(outer))
	if listed, _ := store.List(); len(listed) != 1 || listed[0].Place != inner {
		t.Errorf("left %v", listed)
	}
	must(t, store.Remove(inner))
	if _, err := os.Stat(innerDir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the empty anchor is still there: %v", err)
	}
	if _, err := os.Stat(notes); err != nil {
		t.Error(err)
	}
	if err := store.Remove(inner); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a second Remove gave %v", err)
	}
}
