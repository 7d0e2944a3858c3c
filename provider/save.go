package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/files"
)

// maxCommits bounds the tries of an unguarded save against a file that keeps changing.
const maxCommits = 6

// errLookAgain says that a remembered state is not enough to plan from.
var errLookAgain = errors.New("the file must be looked at")

// Guard is the condition of a save. The zero Guard accepts whatever is there.
type Guard struct {
	// IfAbsent refuses an existing file with NotObserved.
	IfAbsent bool `json:"ifAbsent"`
	// IfVersion refuses a missing or changed file with StaleVersion.
	IfVersion string `json:"ifVersion"`
}

// WriteOptions go with [FS.Write].
type WriteOptions struct {
	Policy Policy
	Guard  Guard

	// BeforeLimit asks for the old text, if it has fewer bytes than this.
	BeforeLimit int64

	// Mode, if set, gives the file these permissions.
	Mode *fs.FileMode
}

// Written is the result of [FS.Write].
type Written struct {
	Created bool
	Version string
	Before  *string // with LF; nil for a new, binary, unreadable or large file
}

// Edited is the result of [FS.Edit]. Its texts have LF.
type Edited struct {
	Version       string
	Before, After string
}

// Write replaces or creates a file, and its parents, in bounded memory. The save
// is whole or absent, and keeps the file's mode, owner, group and links.
func (f *FS) Write(ctx context.Context, target Target, source io.Reader, options WriteOptions) (Written, error) {
	content, err := files.NewContent(source)
	if err != nil {
		return Written{}, fileError(ctx, "write", target.Path, err)
	}
	content.Mode = options.Mode
	var written Written
	written.Version, err = f.save(ctx, target, options.Policy, "write", func(state files.State, fresh bool) (files.Save, error) {
		if err := options.Guard.admit(target.Path, state); err != nil {
			return files.Save{}, err
		}
		written = Written{Created: state.Info == nil}
		if state.Info == nil {
			return files.Save{Expect: files.ExpectAbsent, Content: content}, nil
		}
		if state.Info.Size < options.BeforeLimit {
			if state.Content == nil && !fresh {
				return files.Save{}, errLookAgain
			}
			written.Before = f.oldText(ctx, target, state, options.BeforeLimit)
		}
		if fresh && options.Guard.IfVersion == "" {
			return files.Save{Expect: files.ExpectAnyFile, Content: content}, nil
		}
		return files.Save{Expect: state.Info.Version, Content: content}, nil
	})
	if err != nil {
		return Written{}, err
	}
	return written, nil
}

func (g Guard) admit(file string, state files.State) error {
	switch {
	case state.Info != nil && state.Info.Type != Regular:
		return cannot(NotRegularFile, "write", file, "not a regular file")
	case g.IfVersion != "" && state.Info == nil:
		return cannot(StaleVersion, "write", file, "file no longer exists")
	case g.IfVersion != "" && state.Info.Version != g.IfVersion:
		return stale("write", file)
	case g.IfAbsent && state.Info != nil:
		return errorf(NotObserved, `cannot overwrite existing "%s" without reading it first`, file)
	case state.Dangling:
		// Publishing would replace the link.
		return cannot(NotRegularFile, "write", file, "not a regular file")
	}
	return nil
}

func stale(verb, file string) error {
	return cannot(StaleVersion, verb, file, "file changed since it was read")
}

// oldText serves only to show a diff, so no failure of it stops the save.
func (f *FS) oldText(ctx context.Context, target Target, state files.State, limit int64) *string {
	content, err := f.readWhole(ctx, target, state, limit)
	if err != nil {
		return nil
	}
	text, err := decodeWhole(content)
	if err != nil {
		return nil
	}
	return new(toLF(text))
}

// Edit replaces text in a file and keeps its line endings. If version is not
// empty, the file must still have it. It saves as Write does.
func (f *FS) Edit(ctx context.Context, target Target, edit Edit, version string, policy Policy) (Edited, error) {
	var edited Edited
	var err error
	edited.Version, err = f.save(ctx, target, policy, "edit", func(state files.State, fresh bool) (files.Save, error) {
		if err := requireFile("edit", target.Path, state, version); err != nil {
			return files.Save{}, err
		}
		if state.Content == nil && !fresh {
			return files.Save{}, errLookAgain
		}
		text, err := f.textToEdit(ctx, target, state)
		if err != nil {
			return files.Save{}, err
		}
		if edited.Before, edited.After, text, err = edit.apply(target.Path, text, f.limits().EditBytes); err != nil {
			return files.Save{}, err
		}
		content, err := files.NewContent(strings.NewReader(text))
		return files.Save{Expect: state.Info.Version, Content: content}, err
	})
	if err != nil {
		return Edited{}, err
	}
	return edited, nil
}

func (f *FS) textToEdit(ctx context.Context, target Target, state files.State) (string, error) {
	limit := f.limits().EditBytes
	if state.Info.Size > limit {
		return "", tooLargeToEdit(target.Path, limit)
	}
	content, err := f.readWhole(ctx, target, state, limit)
	if err != nil {
		return "", err
	}
	text, err := decodeWhole(content)
	return text, textError("edit", target.Path, err)
}

func tooLargeToEdit(file string, limit int64) error {
	return cannot(TooLarge, "edit", file, fmt.Sprintf("it exceeds the %d MiB limit for edits; use a command such as sed", limit>>20))
}

// planner decides what to save, given the file's state, which is fresh or remembered.
type planner func(state files.State, fresh bool) (files.Save, error)

// save starts from what is remembered of the file and lets the commit prove it,
// which takes one round trip. No refusal is ever based on memory: the machine is
// asked, and the plan made again.
func (f *FS) save(ctx context.Context, target Target, policy Policy, verb string, plan planner) (version string, err error) {
	defer func() { err = fileError(ctx, verb, target.Path, err) }()
	if err := errors.Join(policy.validate(), checkPlace(target.Place)); err != nil {
		return "", err
	}
	unlock, err := f.locks.lock(ctx, target.Place)
	if err != nil {
		return "", err
	}
	defer unlock()

	state, fresh := f.providers.memory.recall(target.Place), false
	tries := persistence{wait: f.providers.host(target.Machine).reconnectWait(ctx)}
	for commits := 0; commits < maxCommits; {
		save, err := f.authorize(ctx, target, policy, state, fresh, plan)
		if err != nil && !fresh && CodeOf(err) != Unavailable && ctx.Err() == nil {
			if state, err = f.look(ctx, target.Place, files.InlineRead); err == nil {
				fresh = true
				continue
			}
		}
		if err != nil {
			return "", err
		}

		outcome, err := f.commit(ctx, target, save)
		switch {
		case errors.Is(err, files.ErrNotSaved) && !save.Content.Spent && tries.again(true):
			continue
		case err != nil:
			return "", err
		case outcome.Saved:
			return outcome.State.Version(), nil
		case outcome.Failure != nil && outcome.State.Err == nil:
			return "", outcome.Failure
		case save.Content.Spent:
			return "", stale(verb, target.Path)
		}
		state, fresh = outcome.State, true
		commits++
	}
	return "", stale(verb, target.Path)
}

// authorize makes DSH's checks in DSH's order: the path, the fence, then the plan's own.
func (f *FS) authorize(ctx context.Context, target Target, policy Policy, state files.State, fresh bool, plan planner) (files.Save, error) {
	if err := resolveError(target.Path, state); err != nil {
		return files.Save{}, err
	}
	if target.Guessed && target.Real != state.Real {
		return files.Save{}, errorf(Moved, `"%s" leads to another file than was expected`, target.Path)
	}
	allowed, err := f.providers.host(target.Machine).fence(ctx, policy, state.Real, fresh)
	if err != nil {
		return files.Save{}, err
	}
	if !allowed {
		return files.Save{}, cannot(SandboxDenied, "write", target.Path, "file access denied under "+string(policy.Mode)+" mode")
	}
	if state.Content == nil {
		state.Content = f.providers.memory.content(target.Machine, state.Version())
	}
	save, err := plan(state, fresh)
	save.Path, save.Real, save.Unfenced = target.Path, state.Real, policy.Mode == FullAccess
	return save, err
}

func (f *FS) commit(ctx context.Context, target Target, save files.Save) (files.Outcome, error) {
	h := f.providers.host(target.Machine)
	on, err := h.session(ctx)
	if err != nil {
		return files.Outcome{}, err
	}
	trailer := trailerFor(ctx, target.Machine, target.Path)
	save.Trailer, save.Journal = trailer.script, h.journal
	outcome, err := save.Run(ctx, on.bulk())
	if err != nil {
		return outcome, err
	}
	if outcome.Unrecorded {
		f.providers.inBackground(func(ctx context.Context) { _ = h.holdAgain(WithoutWaiting(ctx)) })
	}
	if small := save.Content.Small(); outcome.Saved && outcome.State.Info != nil && outcome.State.Info.Size == int64(len(small)) {
		outcome.State.Content = small
	}
	f.providers.memory.remember(target.Place, outcome.State)
	trailer.accept(outcome.Reply)
	return outcome, nil
}
