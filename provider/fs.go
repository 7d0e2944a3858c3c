package provider

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// FS is the file system provider.
type FS struct {
	providers *Providers
	locks     fileLocks
	listings  listings
	watchers  watchers
}

// Info describes a file that exists.
type Info = files.Info

// Type is the kind of a file.
type Type = files.Type

// The kinds of file. Only Lstat gives Symlink.
const (
	Regular   = files.Regular
	Directory = files.Directory
	Symlink   = files.Symlink
	Other     = files.Other
)

// Target is a file to work on. A bare Target{Place: place} will do; Resolve
// adds the file's identity.
type Target struct {
	// Place holds the path as it was named, which is the one shown in errors.
	Place

	// Real is the path with its links resolved: one file, one Real.
	Real string

	// Guessed says that Real comes from memory or spelling. A save that finds
	// another file there fails with Moved.
	Guessed bool

	// AsOf, if set to a version from Resolve, lets a read answer with that
	// version's bytes from memory.
	AsOf string
}

func (t Target) location() string {
	if t.Real != "" && !t.Guessed {
		return t.Real
	}
	return t.Path
}

// Entry is a name in a folder. For a link it describes the target, and Info is
// nil if there is none.
type Entry struct {
	Name   string
	Target Target
	Info   *Info
}

// Resolve follows the links in a path, as far as it exists. Info is nil for an
// absent file. Within a tool call it also fetches a small file's content.
func (f *FS) Resolve(ctx context.Context, place Place) (Target, *Info, error) {
	limit := 0
	if toolCallOf(ctx) != nil {
		limit = files.InlineRead
	}
	state, err := f.look(ctx, place, limit)
	if err == nil {
		err = resolveError(place.Path, state)
	}
	if err != nil {
		return Target{}, nil, fileError(ctx, "resolve", place.Path, err)
	}
	return Target{Place: place, Real: state.Real}, state.Info, nil
}

// Guess resolves a path without asking the machine, for a save that will check
// the answer.
func (f *FS) Guess(place Place) Target {
	return Target{Place: place, Real: f.providers.memory.recall(place).Real, Guessed: true}
}

func resolveError(file string, state files.State) error {
	switch {
	case state.Err == nil:
		return nil
	case errors.Is(state.Err, files.ErrNotDir):
		return cannot(NotFound, "resolve", file, "a parent path segment is not a directory")
	}
	return systemError(state.Err, "realpath", file)
}

// Stat returns nil for an absent file, and an error for an unreachable machine.
func (f *FS) Stat(ctx context.Context, target Target) (*Info, error) {
	state, err := f.look(ctx, Place{Machine: target.Machine, Path: target.location()}, 0)
	return infoOf(ctx, "stat", target.location(), state, err)
}

// Lstat is Stat for a link itself.
func (f *FS) Lstat(ctx context.Context, place Place) (*Info, error) {
	var state files.State
	reply, err := f.ask(ctx, place, files.LookAtLink(place.Path))
	if err == nil {
		state, err = files.ParseLook(reply)
	}
	return infoOf(ctx, "lstat", place.Path, state, err)
}

func infoOf(ctx context.Context, call, file string, state files.State, err error) (*Info, error) {
	if err == nil && state.Err != nil && !errors.Is(state.Err, files.ErrNotDir) {
		err = systemError(state.Err, call, file)
	}
	return state.Info, fileError(ctx, call, file, err)
}

// ListDir returns a folder's entries in byte order, in one round trip.
func (f *FS) ListDir(ctx context.Context, dir Target) ([]Entry, error) {
	var listing files.Listing
	reply, err := f.ask(ctx, Place{Machine: dir.Machine, Path: dir.location()}, files.List(dir.location()))
	if err == nil {
		listing, err = files.ParseListing(reply)
	}
	switch state := listing.State; {
	case err != nil:
		return nil, fileError(ctx, "list", dir.Path, err)
	case listing.Forbidden:
		return nil, cannot(PermissionDenied, "list", dir.Path, "permission denied")
	case state.Err != nil && !errors.Is(state.Err, files.ErrNotDir):
		return nil, listError(dir.Path, systemError(state.Err, "stat", dir.location()))
	case state.Info == nil:
		return nil, cannot(NotFound, "list", dir.Path, "not found")
	case state.Info.Type != Directory:
		return nil, cannot(NotDirectory, "list", dir.Path, "not a directory")
	case len(listing.Entries) > f.limits().FolderEntries:
		return nil, cannot(TooLarge, "list", dir.Path, fmt.Sprintf("it has more than %d entries; use a command such as find", f.limits().FolderEntries))
	}

	slices.SortFunc(listing.Entries, func(a, b files.Entry) int { return strings.Compare(a.Name, b.Name) })
	entries := make([]Entry, len(listing.Entries))
	for at, entry := range listing.Entries {
		place := Place{Machine: dir.Machine, Path: path.Join(dir.Path, entry.Name)}
		if entry.State.Err != nil && toolCallOf(ctx) != nil {
			// One link that cannot be followed fails DSH's whole listing.
			return nil, listError(place.Path, resolveError(path.Join(listing.State.Real, entry.Name), entry.State))
		}
		entries[at] = Entry{entry.Name, Target{Place: place, Real: entry.State.Real}, entry.State.Info}
	}
	return entries, nil
}

func listError(file string, err error) error {
	switch CodeOf(err) {
	case NotFound:
		return err
	case "EACCES", "EPERM":
		return cannot(PermissionDenied, "list", file, "permission denied")
	default:
		return cannot(IOError, "list", file, err.Error())
	}
}

// look asks the machine about a path, and remembers the answer.
func (f *FS) look(ctx context.Context, place Place, limit int) (files.State, error) {
	reply, err := f.ask(ctx, place, files.LookSoon(place.Path, limit))
	if err != nil {
		return files.State{}, err
	}
	state, err := files.ParseLook(reply)
	if err == nil {
		f.providers.memory.remember(place, state)
	}
	return state, err
}

// ask runs a script about place that changes nothing.
func (f *FS) ask(ctx context.Context, place Place, script string) (shell.Reply, error) {
	if err := checkPlace(place); err != nil {
		return nil, err
	}
	trailer := trailerFor(ctx, place.Machine, place.Path)
	reply, err := f.providers.host(place.Machine).ask(ctx, script+files.Finish(trailer.script))
	trailer.accept(reply)
	return reply, err
}
