// Package statefile keeps small JSON files that the CLI and any number of
// services share. A file is replaced whole, carries a format version, and is
// never overwritten or read as empty when it is damaged or newer than we are.
package statefile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"
)

const (
	lockTimeout = 30 * time.Second

	tempPrefix = ".dshremote-tmp-"
	// abandonedAfter is far longer than any writer holds its temporary file.
	abandonedAfter = time.Hour
)

// DamagedError reports a file that exists but cannot be understood.
type DamagedError struct {
	Path  string
	Cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("%s is damaged (%v) and was left as it is: repair it, or move it away to start afresh", e.Path, e.Cause)
}

func (e *DamagedError) Unwrap() error { return e.Cause }

// NewerError reports a file written by a later release.
type NewerError struct {
	Path    string
	Version int
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s has format version %d, which is newer than this dshremote: upgrade dshremote", e.Path, e.Version)
}

// Read decodes the file into value. The file's "version" field must lie
// between 1 and version. An absent file gives an error that is fs.ErrNotExist.
func Read(path string, version int, value any) error {
	data, err := robustio.ReadFile(path)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff")) // Notepad adds one.

	var header struct {
		Version int `json:"version"`
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return &DamagedError{path, err}
	case header.Version < 1:
		return &DamagedError{path, errors.New("it has no format version")}
	case header.Version > version:
		return &NewerError{path, header.Version}
	}
	if err := json.Unmarshal(data, value); err != nil {
		return &DamagedError{path, err}
	}
	return nil
}

// Write replaces the file with value, which must have a "version" field.
func Write(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return Replace(path, append(data, '\n'))
}

// Replace atomically replaces the file with private content. A symbolic link,
// as dotfile managers make, is kept.
func Replace(path string, data []byte) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makePrivateFolder(filepath.Dir(path)); err != nil {
		return err
	}
	sweep(filepath.Dir(path))
	temp, err := os.CreateTemp(filepath.Dir(path), tempPrefix+"*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// sweep removes the temporary files of writers that were killed.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), tempPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Locked runs change while no other process or goroutine is inside Locked for
// the same path. Hold it across a read, a change and a write.
func Locked(path string, change func() error) error {
	if err := makePrivateFolder(filepath.Dir(path)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()

	// The lock is a file of its own, because path itself gets replaced.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s (%w): check for a stuck dshremote process", path, err)
	}
	return errors.Join(change(), lock.Unlock())
}
