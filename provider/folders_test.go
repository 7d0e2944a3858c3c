//go:build unix

package provider

import (
	"fmt"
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

func TestTooManyBytesOfNamesAreRefused(t *testing.T) {
	p := New(Config{})
	defer p.Close()
	dir := t.TempDir()
	const fitting = maxFolderNames / 256 // Each name is followed by a slash.
	for at := range fitting + 1 {
		// A link to a folder counts as one, and is quicker to make.
		if err := os.Symlink(".", filepath.Join(dir, fmt.Sprintf("%0255d", at))); err != nil {
			t.Fatal(err)
		}
	}
	if names, err := p.FS.ListFolders(t.Context(), Place{Path: dir}); CodeOf(err) != TooLarge {
		t.Errorf("got %d names, %v", len(names), err)
	}
}
