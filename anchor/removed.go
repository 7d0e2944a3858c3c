package anchor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Removed reports whether a folder under the anchors belongs to no workspace any
// more: it lies neither in one nor above one. It still routes, and so is never local.
func (s *Store) Removed(local string) bool {
	local = filepath.Clean(local)
	if _, ok := s.mirrored(local); !ok {
		return false
	}
	for dir := local; len(dir) > len(s.root()); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, markerName)); !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	removed := true
	_ = filepath.WalkDir(local, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == markerName {
			removed = false
			return fs.SkipAll
		}
		return nil
	})
	return removed
}
