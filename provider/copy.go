package provider

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/transfer"
)

// mostSkipsNamed keeps the error of a copy readable.
const mostSkipsNamed = 20

// CopyProgress says how far a copy has come.
type CopyProgress = transfer.Progress

// CopyOptions steer [FS.Copy].
type CopyOptions struct {
	// Recursive allows a folder as the source.
	Recursive bool

	// Contents copies what a folder holds into the destination, and not the folder itself.
	Contents bool

	// IntoFolder refuses to copy a file unless the destination is a folder.
	IntoFolder bool

	// Alone saves a login when the client makes no other calls meanwhile. Otherwise
	// a large copy takes a connection of its own, if that needs no person.
	Alone bool

	// Progress may be nil. It is called often, one call at a time, and must be quick.
	Progress func(CopyProgress)
}

// Copy copies between this computer and a machine, as cp does: into the
// destination if that is a folder, and otherwise to that name. It keeps modes,
// modification times and the symlinks inside a folder. It acts as the person, and
// so is unconfined.
//
// However it ends, each file is the old one or the whole new one. It carries on
// past a file that cannot be copied, and then fails and names it. Nothing that
// the machine says can make it write outside the destination.
func (f *FS) Copy(ctx context.Context, source, destination Place, options CopyOptions) error {
	if (source.Machine == "") == (destination.Machine == "") {
		return errorf(BadInput, "a copy goes between this computer and a machine: give one local path and one NAME:PATH")
	}
	job, from, err := f.planCopy(ctx, source, destination, options)
	if err != nil {
		return err
	}
	if job.Runner, err = f.providers.host(source.Machine + destination.Machine).runner(ctx); err != nil {
		return err
	}
	job.Alone = options.Alone
	if job.Progress = options.Progress; job.Progress == nil {
		job.Progress = func(CopyProgress) {}
	}
	var named []string
	skipped := 0
	job.Skipped = func(reason error) {
		if skipped++; skipped <= mostSkipsNamed {
			named = append(named, reason.Error())
		} else if skipped == mostSkipsNamed+1 {
			named = append(named, "and more")
		}
	}

	if source.Machine == "" {
		err = transfer.Upload(ctx, job)
	} else {
		err = transfer.Download(ctx, job, from.Version)
	}
	if err == nil && skipped > 0 {
		return errorf(IOError, "copied \"%s\" except for %d of its entries:\n  %s", source.Path, skipped, strings.Join(named, "\n  "))
	}
	return fileError(ctx, "copy", source.Path, err)
}

// runner runs errands on the current connection.
func (h *host) runner(ctx context.Context) (errand.Runner, error) {
	on, err := h.session(ctx)
	if err != nil {
		return errand.Runner{}, err
	}
	return errand.Runner{Opener: on.link.opener, Resident: on}, nil
}

// planCopy settles what is copied, and to which name.
func (f *FS) planCopy(ctx context.Context, source, destination Place, options CopyOptions) (job transfer.Job, from *Info, err error) {
	job.Source, from, err = f.endOfCopy(ctx, source)
	switch {
	case err != nil:
		return job, nil, err
	case from == nil:
		return job, nil, cannot(NotFound, "copy", source.Path, "not found")
	case from.Type == Directory && !options.Recursive:
		return job, nil, cannot(NotRegularFile, "copy", source.Path, "it is a folder: add -r")
	case from.Type == Other:
		return job, nil, cannot(NotRegularFile, "copy", source.Path, "it is not a file or a folder")
	}

	target, there, err := f.endOfCopy(ctx, destination)
	switch name := path.Base(source.Path); {
	case err != nil:
		return job, nil, err
	case there != nil && there.Type == Directory:
		if job.Root, job.Name = target, name; from.Type == Directory && (options.Contents || strings.HasSuffix(source.Path, "/")) {
			job.Name = "."
		}
		return job, from, nil
	case there != nil && (from.Type == Directory || options.IntoFolder):
		return job, nil, cannot(NotDirectory, "copy into", destination.Path, "not a directory")
	case there != nil && there.Type == Other:
		return job, nil, cannot(NotRegularFile, "copy to", destination.Path, "it is not a file or a folder")
	case options.IntoFolder && from.Type != Directory:
		return job, nil, cannot(NotFound, "copy into", destination.Path, "there is no such folder: create it first")
	}

	job.Root, job.Name = path.Split(target)
	if there == nil {
		parent := Place{Machine: destination.Machine, Path: path.Dir(target)}
		if _, above, err := f.endOfCopy(ctx, parent); err != nil || above == nil || above.Type != Directory {
			return job, nil, cannot(NotFound, "copy into", parent.Path, "there is no such folder: create it first")
		}
	}
	return job, from, nil
}

// endOfCopy describes what a path leads to. On a machine it also resolves the path. A
// local one stays as it is, since a link there may be one that the machine has sent.
func (f *FS) endOfCopy(ctx context.Context, place Place) (string, *Info, error) {
	if place.Machine != "" {
		target, info, err := f.Resolve(ctx, place)
		return target.Real, info, err
	}
	info, err := os.Stat(filepath.FromSlash(place.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return place.Path, nil, nil
	case err != nil:
		return "", nil, errorf(IOError, "%w", err)
	case info.IsDir():
		return place.Path, &Info{Type: Directory}, nil
	case info.Mode().IsRegular():
		return place.Path, &Info{Type: Regular}, nil
	}
	return place.Path, &Info{Type: Other}, nil
}
