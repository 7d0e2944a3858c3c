//go:build unix

package anchor

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// What a release has stored opens whole in every later one. So testdata/v1.txtar never
// changes: a new format gets a sample of its own.
func TestAnchorsOfFormat1KeepTheirFoldersAndPlaces(t *testing.T) {
	dir := Canonical(t.TempDir())
	archive, err := txtar.ParseFile("testdata/v1.txtar")
	if err == nil {
		err = txtar.Write(archive, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	const box = "box-9e93ad"
	app := filepath.Join(dir, "anchors", box, "srv/app")
	adopted := Anchor{Dir: "/home/me/.dsh/remote-workspaces/shop.example-me-22/shop", Place: Place{"shop-17b1c6", "/var/www/shop"}}
	own := []Anchor{
		{Dir: app, Place: Place{box, "/srv/app"}},
		{Dir: app + "/AGENTS.md.d/%41GENTS.md", Place: Place{box, "/srv/app/AGENTS.md.d/AGENTS.md"}},
		{Dir: app + "/a%2520b", Place: Place{box, "/srv/app/a%20b"}},
		{Dir: app + "/it's: x", Place: Place{box, "/srv/app/it's: x"}},
		{Dir: app + "/sub", Place: Place{box, "/srv/app/sub"}},
		{Dir: app + "/项目 one", Place: Place{box, "/srv/app/项目 one"}},
		{Dir: filepath.Join(dir, "anchors/old-705eb1"), Place: Place{"old-705eb1", "/"}},
	}
	store, all := Open(dir), append([]Anchor{adopted}, own...)

	if listed, err := store.List(); err != nil || !slices.Equal(listed, all) {
		t.Errorf("listed %v, %v\nwant %v", listed, err, all)
	}
	for _, want := range all {
		file := Place{want.Place.Machine, filepath.Join(want.Place.Path, "file")}
		if got, ok, err := store.Locate(want.Dir + "/file"); got != file || !ok || err != nil {
			t.Errorf("%s/file leads to %v, %v, %v", want.Dir, got, ok, err)
		}
	}
	// DSH's sessions know a workspace by its folder, so adding it again must give the same one.
	for _, want := range own {
		if got, err := store.Create(want.Place); got != want.Dir || err != nil {
			t.Errorf("%v is added as %s, %v", want.Place, got, err)
		}
	}
}
