package anchor

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/dshremote/dshremote/internal/statefile"
)

const (
	markerName    = ".dshremote.json"
	markerVersion = 1

	// DSH loads this file only when the plugin is not there to route it away.
	noticeName = "AGENTS.md"
	notice     = `# This folder is not the project

It stands for a folder on another machine, and the dshremote plugin that leads there is not running.
Do no work here. Tell the user to add the plugin to this profile: ` + "`dsh plugin --profile PROFILE add FILE`.\n"
)

type marker struct {
	Version int    `json:"version"`
	Machine string `json:"machine"`
	Path    string `json:"path"`
	Dir     string `json:"dir,omitempty"` // only for an adopted folder
}

func newMarker(place Place) marker {
	// JSON holds only UTF-8. The mirrored path keeps the exact bytes.
	return marker{Version: markerVersion, Machine: place.Machine, Path: strings.ToValidUTF8(place.Path, "\ufffd")}
}

// MarkerError reports a marker that cannot be used. Its text names no local
// path, because a model may read it.
type MarkerError struct {
	Place Place // zero if it is unknown
	File  string
	Cause error
}

func (e *MarkerError) Error() string {
	if _, newer := errors.AsType[*statefile.NewerError](e.Cause); newer {
		return "the workspace's marker was written by a newer dshremote: upgrade dshremote"
	}
	cause := e.Cause
	if damaged, ok := errors.AsType[*statefile.DamagedError](cause); ok {
		cause = damaged.Cause
	} else if failed, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = failed.Err
	}
	return fmt.Sprintf("the workspace's marker is damaged (%v) and was left as it is: "+
		"`dshremote workspace list` names the file; repair it, or delete it and add the workspace again", cause)
}

func (e *MarkerError) Unwrap() error { return e.Cause }

// checkMarker gives fs.ErrNotExist if dir has no marker.
func checkMarker(dir string, expected Place) error {
	file := filepath.Join(dir, markerName)
	var found marker
	err := statefile.Read(file, markerVersion, &found)
	if err == nil && found != newMarker(expected) {
		err = fmt.Errorf("it names %q on %q, not %q on %q", found.Path, found.Machine, expected.Path, expected.Machine)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return &MarkerError{expected, file, err}
}
