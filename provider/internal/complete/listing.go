// Package complete completes a half-typed path as DSH's "@" references do, from a
// listing of the machine's folder.
package complete

import (
	"context"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed names.sh
var source string

var library = shell.Library(source)

// maxListing holds about half a million paths.
const maxListing = 32 << 20

// maxInFolder cuts the listing of one folder, whose names may be very short.
const maxInFolder = 1 << 20

// Tree is a folder on a machine, without the folders whose names are excluded.
type Tree struct {
	Root     string
	Excluded []string

	// MaxPaths cuts a listing of the whole tree.
	MaxPaths int
}

// Listing is what a tree, or one folder of it, held. It never changes.
type Listing struct {
	// Partial says that the listing was cut at its limit.
	Partial bool

	entries []entry
}

// List lists the whole tree.
func (t Tree) List(ctx context.Context, runner errand.Runner) (*Listing, error) {
	return t.list(ctx, runner.Run, t.MaxPaths, "")
}

// ListFolder lists the one folder that a query names.
func (t Tree) ListFolder(ctx context.Context, runner errand.Runner, q Query) (*Listing, error) {
	return t.list(ctx, runner.OnResident, maxInFolder, q.folder, "-maxdepth", "1")
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (t Tree) list(ctx context.Context, run func(context.Context, errand.Errand) (string, error), most int, folder string, options ...string) (*Listing, error) {
	args := append([]string{t.Root, strings.TrimSuffix("/"+folder, "/"), strconv.Itoa(maxListing)}, options...)
	for _, name := range t.Excluded {
		args = append(args, "-name", patternEscaper.Replace(name), "-type", "d", "-prune", "-o")
	}
	var output capped
	if _, err := run(ctx, errand.Errand{Library: library, Command: shell.Command("names", args...), Output: &output}); err != nil {
		return nil, err
	}
	text := strings.Clone(output.String()) // The entries keep it, so it sheds the spare capacity.
	listing := &Listing{Partial: output.Len() == maxListing, entries: make([]entry, 0, min(most, strings.Count(text, "\x00")))}
	for previous := ""; ; {
		record, rest, whole := strings.Cut(text, "\x00")
		name, below := strings.CutPrefix(record, "./")
		switch text = rest; {
		case !whole:
			return listing, nil
		case !below:
			return nil, shell.Malformed("listing", []byte(record))
		case name == previous && previous != "": // names.sh gives a folder twice.
			listing.entries[len(listing.entries)-1].folder = true
		case len(listing.entries) == most:
			listing.Partial = true
			return listing, nil
		default:
			listing.entries, previous = append(listing.entries, entryOf(folder+strings.ToValidUTF8(name, "\uFFFD"))), name
		}
	}
}

type capped struct{ strings.Builder }

func (c *capped) Write(data []byte) (int, error) {
	if c.Len()+len(data) > maxListing {
		return 0, shell.ErrTooLong
	}
	return c.Builder.Write(data)
}

// Query is what a person has typed. With no text or with a slash it asks for one
// folder's entries, and otherwise it searches the whole tree.
type Query struct {
	InFolder bool

	typedFolder string // as it was typed, which is how its entries are offered
	folder      string // from the root: empty, or with a slash at its end
	fragment    string
}

// Parse reports false if the text names a folder that is not part of the tree.
func (t Tree) Parse(text string) (Query, bool) {
	text = strings.ReplaceAll(text, `\`, "/")
	typed, fragment := path.Split(text)
	q := Query{InFolder: text == "" || typed != "", typedFolder: typed, fragment: fragment}
	if strings.Contains(text, "\x00") || slices.ContainsFunc(strings.Split(typed, "/"), func(name string) bool { return slices.Contains(t.Excluded, name) }) {
		return q, false
	}
	if !path.IsAbs(typed) {
		typed = t.Root + "/" + typed
	}
	withSlash := func(dir string) string { return strings.TrimSuffix(path.Clean(dir), "/") + "/" }
	var inside bool
	q.folder, inside = strings.CutPrefix(withSlash(typed), withSlash(t.Root))
	return q, inside
}
