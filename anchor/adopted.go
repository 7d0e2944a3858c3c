package anchor

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/dshremote/dshremote/internal/statefile"
)

// Adopt makes an existing folder outside the store route to place. It adds only the
// notice to that folder, unless a file has its name.
func (s *Store) Adopt(dir string, place Place) error {
	if err := place.validate(); err != nil {
		return err
	}
	dir = Canonical(dir)
	return s.locked(func() error {
		switch known, ok, err := s.Locate(dir); {
		case err != nil:
			return err
		case ok && known != place:
			return fmt.Errorf("%s already stands for %s on %s: remove that workspace first", dir, known.Path, known.Machine)
		}
		if _, err := os.Lstat(filepath.Join(dir, noticeName)); errors.Is(err, fs.ErrNotExist) {
			if err := statefile.Replace(filepath.Join(dir, noticeName), []byte(notice)); err != nil {
				return err
			}
		}
		record := newMarker(place)
		record.Dir = dir
		return statefile.Write(s.recordOf(dir), record)
	})
}

func (s *Store) recordsDir() string { return filepath.Join(s.stateDir, "adopted") }

// recordOf names a record after its folder, so that even a damaged record says
// which folder is not local, and spoils no other.
func (s *Store) recordOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(s.recordsDir(), hex.EncodeToString(sum[:])+".json")
}

func readRecord(file string) Anchor {
	var record marker
	err := statefile.Read(file, markerVersion, &record)
	place := Place{record.Machine, record.Path}
	if err == nil {
		err = place.validate()
	}
	if err != nil {
		return Anchor{Err: &MarkerError{File: file, Cause: err}}
	}
	return Anchor{Dir: record.Dir, Place: place}
}

func (s *Store) locateAdopted(local string) (Place, bool, error) {
	for dir := local; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		found := readRecord(s.recordOf(dir))
		if errors.Is(found.Err, fs.ErrNotExist) {
			continue
		}
		names, _ := below(dir, local)
		return Place{found.Place.Machine, path.Join(found.Place.Path, path.Join(names...))}, true, found.Err
	}
	return Place{}, false, nil
}

func (s *Store) listAdopted() ([]Anchor, error) {
	entries, err := os.ReadDir(s.recordsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var anchors []Anchor
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			anchors = append(anchors, readRecord(filepath.Join(s.recordsDir(), entry.Name())))
		}
	}
	return anchors, nil
}

// release drops the adopted folders that route to place.
func (s *Store) release(place Place) (released bool, err error) {
	anchors, err := s.listAdopted()
	for _, adopted := range anchors {
		if adopted.Err == nil && adopted.Place == place {
			released, err = true, errors.Join(err, os.Remove(s.recordOf(adopted.Dir)))
			file := filepath.Join(adopted.Dir, noticeName)
			if text, _ := os.ReadFile(file); string(text) == notice {
				_ = os.Remove(file)
			}
		}
	}
	return released, err
}
