// Package anchor maps local folders to places on machines. An anchor is a real
// local folder that DSH opens as an ordinary workspace; it holds a marker with
// its coordinates and no copies. The package does no networking.
//
// Anchors lie under STATE/anchors/MACHINE and mirror the remote path, because
// DSH joins paths and walks ".." on them by spelling. A folder elsewhere routes
// only if it was adopted: a marker in, say, a cloned repository means nothing.
package anchor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dshremote/dshremote/internal/statefile"
)

// Place is a path on a machine.
type Place struct {
	Machine string // the machine's id, which outlives its name and address
	Path    string // absolute, clean and POSIX on every client
}

// Anchor is a workspace's local folder.
type Anchor struct {
	Dir   string
	Place Place
	Err   error // set when its marker cannot be used
}

// Store is the anchors of one state folder. Any number of processes may share it.
type Store struct {
	stateDir string
}

// Open returns the store in stateDir, which need not exist yet.
func Open(stateDir string) *Store {
	return &Store{stateDir: Canonical(stateDir)}
}

func (s *Store) root() string { return filepath.Join(s.stateDir, "anchors") }

// Dir returns the folder that mirrors place, whether or not it exists.
func (s *Store) Dir(place Place) string {
	dir := filepath.Join(s.root(), place.Machine)
	for name := range strings.FieldsFuncSeq(place.Path, func(char rune) bool { return char == '/' }) {
		dir = folderFor(dir, name, runtime.GOOS == "windows")
	}
	return dir
}

// Create makes the anchor for place, or returns the one that exists.
func (s *Store) Create(place Place) (dir string, err error) {
	if err := place.validate(); err != nil {
		return "", err
	}
	err = s.locked(func() error {
		dir = s.Dir(place)
		if err := checkMarker(dir, place); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := statefile.Replace(filepath.Join(dir, noticeName), []byte(notice)); err != nil {
			return err
		}
		return statefile.Write(filepath.Join(dir, markerName), newMarker(place))
	})
	return dir, err
}

// Remove forgets the workspace at place. It deletes only what Create made, and
// gives fs.ErrNotExist if there is no such workspace.
func (s *Store) Remove(place Place) error {
	return s.locked(func() error {
		released, err := s.release(place)
		if err != nil {
			return err
		}
		dir := s.Dir(place)
		if err := os.Remove(filepath.Join(dir, markerName)); err != nil {
			if released && errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		_ = os.Remove(filepath.Join(dir, noticeName))
		for dir != s.root() && os.Remove(dir) == nil {
			dir = filepath.Dir(dir)
		}
		return nil
	})
}

// List returns every anchor, the damaged ones too.
func (s *Store) List() ([]Anchor, error) {
	anchors, err := s.listAdopted()
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(s.root(), func(file string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.Name() != markerName {
			return err
		}
		dir := filepath.Dir(file)
		if place, ok := s.mirrored(dir); ok {
			anchors = append(anchors, Anchor{dir, place, checkMarker(dir, place)})
		}
		return nil
	})
	return anchors, err
}

// Locate returns the place that an absolute local path stands for. It goes by
// spelling; see Canonical. The path need not exist. A damaged marker is an
// error, with ok set, since the path is certainly not local.
func (s *Store) Locate(local string) (place Place, ok bool, err error) {
	local = filepath.Clean(local)
	if place, ok = s.mirrored(local); !ok {
		return s.locateAdopted(local)
	}
	// By length, because the path may spell the root in another case.
	for dir := local; len(dir) > len(s.root()); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		expected, _ := s.mirrored(dir)
		if err := checkMarker(dir, expected); err == nil || !errors.Is(err, fs.ErrNotExist) && !isTwin(s.root(), dir) {
			return place, true, err
		}
	}
	return place, true, nil
}

func (s *Store) mirrored(local string) (Place, bool) {
	names, ok := below(s.root(), local)
	if !ok || len(names) == 0 {
		return Place{}, false
	}
	place := Place{Machine: names[0], Path: "/"}
	dir := filepath.Join(s.root(), names[0])
	for _, name := range names[1:] {
		dir = filepath.Join(dir, name)
		// Only the folders that we made are escaped. DSH appends the rest as the model wrote it.
		if strings.Contains(name, "%") {
			if _, err := os.Lstat(dir); err == nil {
				name = unescape(name)
			}
		}
		place.Path = path.Join(place.Path, name)
	}
	return place, true
}

func (s *Store) locked(change func() error) error {
	return statefile.Locked(s.root(), change)
}

func (p Place) validate() error {
	if !filepath.IsLocal(p.Machine) || p.Machine != filepath.Base(p.Machine) || p.Machine == "." {
		return fmt.Errorf("%q is not a machine id", p.Machine)
	}
	if !path.IsAbs(p.Path) || p.Path != path.Clean(p.Path) || strings.ContainsRune(p.Path, 0) {
		return fmt.Errorf("%q is not a clean absolute path", p.Path)
	}
	return nil
}

// below returns the names that lead from dir down to local.
func below(dir, local string) ([]string, bool) {
	relative, err := filepath.Rel(dir, local)
	if err != nil || relative == ".." || strings.HasPrefix(relative, ".."+string(filepath.Separator)) {
		return nil, false
	}
	if relative == "." {
		return nil, true
	}
	return strings.Split(relative, string(filepath.Separator)), true
}

// Canonical makes a local path absolute and resolves the links in the part of
// it that exists, as DSH does with a workspace.
func Canonical(local string) string {
	if absolute, err := filepath.Abs(local); err == nil {
		local = absolute
	}
	if resolved, err := filepath.EvalSymlinks(local); err == nil {
		return resolved
	}
	if parent := filepath.Dir(local); parent != local {
		return filepath.Join(Canonical(parent), filepath.Base(local))
	}
	return local
}
