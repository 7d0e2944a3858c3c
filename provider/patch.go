package provider

import (
	"context"
	"errors"
	"io/fs"

	"github.com/dshremote/dshremote/provider/internal/files"
)

// Original is a text file as the caller needs it to patch or move it by a guarded Write.
type Original struct {
	Text    string      `json:"-"` // with LF
	CRLF    bool        `json:"crlf"`
	Version string      `json:"version"`
	Mode    fs.FileMode `json:"mode"`
}

// ReadOriginal reads a file that policy lets the caller change. If version is
// not empty, the file must still have it. verb names the change in errors.
func (f *FS) ReadOriginal(ctx context.Context, target Target, verb, version string, policy Policy) (_ Original, err error) {
	defer func() { err = fileError(ctx, verb, target.Path, err) }()
	if err := errors.Join(policy.validate(), checkPlace(target.Place)); err != nil {
		return Original{}, err
	}
	state := files.State{Real: target.location()}
	if state.Info, err = files.ParseInfo(target.AsOf); err != nil || f.providers.memory.content(target.Machine, target.AsOf) == nil {
		if state, err = f.look(ctx, target.Place, files.InlineRead); err != nil {
			return Original{}, err
		}
	}
	var original Original
	_, err = f.authorize(ctx, target, policy, state, true, func(state files.State, _ bool) (files.Save, error) {
		if err := requireFile(verb, target.Path, state, version); err != nil {
			return files.Save{}, err
		}
		text, err := f.textToEdit(ctx, target, state)
		original = Original{toLF(text), mostlyCRLF(text), state.Info.Version, state.Info.Mode()}
		return files.Save{}, err
	})
	return original, err
}

// Delete removes a regular file, or the one that a link leads to. If version is
// not empty, the file must still have it. It returns the old text as Write does.
func (f *FS) Delete(ctx context.Context, target Target, version string, policy Policy, beforeLimit int64) (before *string, err error) {
	_, err = f.save(ctx, target, policy, "delete", func(state files.State, fresh bool) (files.Save, error) {
		if err := requireFile("delete", target.Path, state, version); err != nil {
			return files.Save{}, err
		}
		if before = nil; state.Info.Size < beforeLimit {
			if state.Content == nil && !fresh {
				return files.Save{}, errLookAgain
			}
			before = f.oldText(ctx, target, state, beforeLimit)
		}
		return files.Removal(state.Info.Version), nil
	})
	switch CodeOf(err) {
	case "":
		return before, err
	case "EACCES", "EPERM":
		return nil, cannot(PermissionDenied, "delete", target.Path, err.Error())
	}
	return nil, err
}

func requireFile(verb, file string, state files.State, version string) error {
	switch {
	case state.Info != nil && state.Info.Type != Regular:
		return cannot(NotRegularFile, verb, file, "not a regular file")
	case state.Info == nil, version != "" && state.Info.Version != version:
		return stale(verb, file)
	}
	return nil
}
