//go:build linux

package soak

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

const (
	filesEach = 3
	absent    = ""
)

type place struct {
	*machine
	path string
}

// file is the model of one file.
type file struct {
	place
	couldHold []string // more than one after a save whose outcome we were not told
	version   string   // of the last save, if that was acknowledged
}

// content says in its first line what all the others are, so that a torn file shows.
func content(stamp uint32, size int) string {
	line := fmt.Sprintf("%010d é'\\%%\n", stamp)
	return fmt.Sprintf("stamp %d size %d\n", stamp, size) + strings.Repeat(line, size/len(line))
}

func (w *worker) folder() string { return fmt.Sprint(testhost.Project, "/worker", w.number) }

func (w *worker) pick(m *machine) *file {
	at := place{m, fmt.Sprint(w.folder(), "/file", w.random.IntN(filesEach))}
	if w.files[at] == nil {
		w.files[at] = &file{place: at, couldHold: []string{absent}}
	}
	return w.files[at]
}

func (p place) arguments() map[string]any {
	return map[string]any{"target": map[string]string{"machine": p.Workspace.Machine, "path": p.path}}
}

func (w *worker) write(m *machine, size int) error {
	f, text := w.pick(m), content(w.random.Uint32(), size)
	return w.save(f, text, serve.Call{Operation: "write", Arguments: f.arguments(), Body: text})
}

func (w *worker) edit(m *machine) error {
	f := w.pick(m)
	if f.version == "" {
		return w.write(m, 1000)
	}
	// Made twice, this edit would show.
	change := provider.Edit{Old: "stamp ", New: "stamp " + w.newID() + "+"}
	arguments := f.arguments()
	arguments["edit"] = change
	return w.save(f, strings.Replace(f.couldHold[0], change.Old, change.New, 1), serve.Call{Operation: "edit", Arguments: arguments})
}

func (w *worker) save(f *file, text string, call serve.Call) error {
	var saved struct{ Version string }
	if call.Result = &saved; w.random.IntN(2) == 0 {
		call.Arguments["guard"] = provider.Guard{IfVersion: f.version}
	}
	err := w.call(f.machine, call)
	switch {
	case err == nil:
		f.couldHold, f.version = []string{text}, saved.Version
	case says(err, provider.IOError, "the file is as it was"):
		w.count("outcome: a large save was cut, and reported as not made")
		return nil
	case errors.Is(err, errFirstConnection):
	default:
		f.couldHold, f.version = append(f.couldHold, text), ""
	}
	return w.allowUnknownSave(err)
}

func (w *worker) allowUnknownSave(err error) error {
	if provider.CodeOf(err) != provider.UnknownOutcome {
		return err
	}
	w.t.Log(err)
	w.count("outcome: a save was reported as unknown")
	return nil
}

func (w *worker) readAt(at place) (string, error) {
	var text strings.Builder
	err := w.call(at.machine, serve.Call{Operation: "read", Arguments: at.arguments(), First: &text})
	if provider.CodeOf(err) == provider.NotFound {
		return absent, nil
	}
	return text.String(), err
}

func (w *worker) read(m *machine) error {
	f := w.pick(m)
	text, err := w.readAt(f.place)
	if err != nil {
		return err
	}
	return f.check(text)
}

func (f *file) check(text string) error {
	if slices.Contains(f.couldHold, text) {
		return nil
	}
	return fmt.Errorf("%s is torn or has lost a save: it holds %d bytes from %.40q, and should hold one of %.40q", f.path, len(text), text, f.couldHold)
}

func (w *worker) writeShared(m *machine) error {
	shared := place{m, testhost.Project + "/shared"}
	return w.allowUnknownSave(w.call(m, serve.Call{Operation: "write", Arguments: shared.arguments(), Body: content(w.random.Uint32(), w.random.IntN(100_000))}))
}

func (w *worker) readShared(m *machine) error {
	text, err := w.readAt(place{m, testhost.Project + "/shared"})
	var stamp uint32
	var size int
	if _, _ = fmt.Sscanf(text, "stamp %d size %d", &stamp, &size); err == nil && text != content(stamp, size) {
		return fmt.Errorf("the shared file is torn: it holds %d bytes from %.40q", len(text), text)
	}
	return err
}

func (w *worker) list(m *machine) error {
	var entries []struct{ Name string }
	err := w.call(m, serve.Call{Operation: "list", Arguments: place{m, w.folder()}.arguments(), Result: &entries})
	if err != nil && provider.CodeOf(err) != provider.NotFound {
		return err
	}
	for at, f := range w.files {
		listed := slices.ContainsFunc(entries, func(entry struct{ Name string }) bool { return at.path == w.folder()+"/"+entry.Name })
		if at.machine == m && len(f.couldHold) == 1 && listed != (f.couldHold[0] != absent) {
			return fmt.Errorf("the listing %v is wrong about %s", entries, at.path)
		}
	}
	return nil
}

// checkFiles looks at the machines directly.
func (w *worker) checkFiles() {
	for at, f := range w.files {
		text, err := at.ReadFile(at.path)
		if err == nil || errors.Is(err, os.ErrNotExist) {
			err = f.check(text)
		}
		if err != nil {
			w.t.Errorf("%s: %v", at.name, err)
		}
	}
}

// fillCache makes the service's cache of contents the same size each time.
func (w *worker) fillCache() {
	m := w.machines[0]
	for number := range 4 {
		ballast := place{m, fmt.Sprint(testhost.Project, "/ballast", number)}
		w.must(m.WriteFile(testhost.User, ballast.path, content(0, 6<<20-4096), 0o644))
		_, err := w.readAt(ballast)
		w.must(err)
	}
}
