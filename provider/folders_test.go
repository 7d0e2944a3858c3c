//go:build unix

package provider

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTooManyFoldersAreRefused(t *testing.T) {
	p := New(Config{Limits: Limits{FolderEntries: 2}})
	defer p.Close()
	dir := t.TempDir()
	for at, want := range []Code{"", "", TooLarge} {
		if err := os.Mkdir(filepath.Join(dir, string(rune('a'+at))), 0o700); err != nil {
			t.Fatal(err)
		}
		names, err := p.FS.ListFolders(t.Context(), Place{Path: dir})
		if CodeOf(err) != want || want == "" && len(names) != at+1 {
			t.Errorf("%d folders gave %q, %v", at+1, names, err)
		}
	}
}
