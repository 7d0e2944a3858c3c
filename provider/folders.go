package provider

import (
	"bytes"
	"context"
	_ "embed"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed folders.sh
var foldersSource string

var foldersScript = shell.Library(foldersSource)

// maxFolderNames is in bytes. On its way to a page, each may grow to six and be copied several times.
const maxFolderNames = 4 << 20

// ListFolders names the folders in a folder, in no order and in one round trip.
// Unlike ListDir it runs no stat, which keeps a huge folder quick.
func (f *FS) ListFolders(ctx context.Context, dir Place) ([]string, error) {
	reply, err := f.ask(ctx, dir, foldersScript+shell.Command("folders", dir.Path))
	listed, found := reply.Find("folders")
	switch {
	case err != nil:
		return nil, fileError(ctx, "list", dir.Path, err)
	case reply.Has("absent"):
		return nil, cannot(NotFound, "list", dir.Path, "not found")
	case reply.Has("other"):
		return nil, cannot(NotDirectory, "list", dir.Path, "not a directory")
	case !found:
		return nil, cannot(PermissionDenied, "list", dir.Path, "permission denied")
	case len(listed) > maxFolderNames || bytes.Count(listed, []byte("/")) > f.limits().FolderEntries:
		return nil, cannot(TooLarge, "list", dir.Path, "it has too many folders; type the path of the one that you want")
	}
	names := strings.Split(string(listed), "/")
	return names[:len(names)-1], nil
}

// MakeFolder creates one folder, with the machine's umask. It acts as the person
// and so is unconfined. A name that is taken gives the code "EEXIST".
func (f *FS) MakeFolder(ctx context.Context, dir Place) error {
	if err := checkPlace(dir); err != nil {
		return err
	}
	on, err := f.providers.host(dir.Machine).session(ctx)
	if err != nil {
		return err
	}
	reply, err := on.Call(ctx, foldersScript+shell.Command("new_folder", dir.Path))
	switch complaint := reply.Line("complaint"); {
	case err != nil:
		return cannot(UnknownOutcome, "create", dir.Path, err.Error())
	case reply.Has("made"):
		return nil
	case reply.Has("exists"):
		return cannot("EEXIST", "create", dir.Path, "it already exists")
	case strings.HasSuffix(complaint, "Permission denied"):
		return cannot(PermissionDenied, "create", dir.Path, "permission denied")
	default:
		return cannot(IOError, "create", dir.Path, complaint)
	}
}
