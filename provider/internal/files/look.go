package files

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// InlineRead is the most content that a look brings along. More would hold up
// the calls behind it.
const InlineRead = 1 << 20

// Type is the kind of a file, in DSH's words.
type Type string

// The kinds of file.
const (
	Regular   Type = "file"
	Directory Type = "directory"
	Symlink   Type = "symlink"
	Other     Type = "other"
)

// Info describes a file that exists.
type Info struct {
	// Version is opaque. It changes whenever the file does.
	Version string `json:"version"`
	Type    Type   `json:"type"`
	Size    int64  `json:"size"`
}

// ParseInfo reads a version, which is look.sh's stat_format.
func ParseInfo(version string) (*Info, error) {
	const fieldsInFormat, modeField, sizeField, typeBits = 14, 0, 5, 0o170000
	const longest = 300
	fields := strings.Fields(version[:min(len(version), longest)])
	if len(fields) < fieldsInFormat || len(version) > longest {
		return nil, shell.Malformed("file status", []byte(version))
	}
	mode, modeErr := strconv.ParseUint(fields[modeField], 16, 32)
	size, sizeErr := strconv.ParseInt(fields[sizeField], 10, 64)
	if modeErr != nil || sizeErr != nil || size < 0 {
		return nil, shell.Malformed("file status", []byte(version))
	}
	info := &Info{Version: version, Type: Other, Size: size}
	switch mode & typeBits {
	case 0o100000:
		info.Type = Regular
	case 0o040000:
		info.Type = Directory
	case 0o120000:
		info.Type = Symlink
	}
	return info, nil
}

// Mode is the file's permissions.
func (i *Info) Mode() fs.FileMode {
	raw, _, _ := strings.Cut(i.Version, " ")
	mode, _ := strconv.ParseUint(raw, 16, 32) // ParseInfo has checked it.
	return fs.FileMode(mode).Perm()
}

// State is what one look at a path found.
type State struct {
	Real     string // with links resolved, as far as the path exists
	Info     *Info  // nil if nothing is there, or Err is set
	Err      *Errno // why the path cannot be followed, other than its absence
	Dangling bool   // the path is a link to nothing

	Content    []byte // nil unless it was asked for and is within the limit
	Unreadable *Errno
}

// Version is the file's version, or "" if there is none.
func (s State) Version() string {
	if s.Info == nil {
		return ""
	}
	return s.Info.Version
}

// Look is the script that resolves a path and, up to limit bytes, reads it.
func Look(file string, limit int) string {
	return shell.Command("look", file, strconv.Itoa(limit))
}

// LookSoon is Look at the cost of one program less, if a snapshot follows. Finish must.
func LookSoon(file string, limit int) string {
	return shell.Command("look_soon", file, strconv.Itoa(limit))
}

// Finish ends a script with its snapshot, which may be "".
func Finish(snapshot string) string { return cmp.Or(snapshot, "look_if_due\n") }

// LookAtLink is the script that looks at a path without following its last link.
func LookAtLink(file string) string {
	return shell.Command("look_at_link", file)
}

// ParseLook reads the first look in a reply.
func ParseLook(reply shell.Reply) (State, error) {
	groups := reply.Groups("look")
	if len(groups) == 0 {
		return State{}, shell.Malformed("answer", reply[0].Data)
	}
	look := groups[0]
	if before := look.Groups("snapshot"); len(before) > 0 {
		look = look[:len(look)-len(before[0])]
	}
	state := State{Real: string(look[0].Data), Dangling: look.Has("dangling")}
	if !path.IsAbs(state.Real) || strings.ContainsRune(state.Real, 0) {
		return State{}, shell.Malformed("path", look[0].Data)
	}
	// The write fence relies on there being no "..".
	state.Real = path.Clean(state.Real)

	if look.Has("error") {
		state.Err = parseFailure(look.Line("error"))
		return state, nil
	}
	var err error
	state.Info, err = ParseInfo(look.Line("version"))
	state.Content, state.Unreadable = parseContent(look, InlineRead)
	return state, err
}

// parseFailure reads stat's complaint. Absence is no failure.
func parseFailure(complaint string) *Errno {
	if errno := ParseErrno(complaint); !errors.Is(errno, ErrNotExist) {
		return errno
	}
	return nil
}

func parseContent(reply shell.Reply, limit int) ([]byte, *Errno) {
	if reply.Has("unreadable") {
		return nil, ParseErrno(reply.Line("unreadable"))
	}
	content, ok := reply.Find("content")
	if !ok || len(content) > limit {
		return nil, nil
	}
	if content == nil {
		return []byte{}, nil
	}
	return content, nil
}

// Entry is a name in a folder. For a link, State describes what it leads to.
type Entry struct {
	Name  string
	State State
}

// Listing is a folder and, if it is one that we may read, its entries.
type Listing struct {
	State     State
	Forbidden bool
	Entries   []Entry
}

// List is the script that lists a folder.
func List(dir string) string { return shell.Command("list", dir) }

// ParseListing reads the answer to List.
func ParseListing(reply shell.Reply) (Listing, error) {
	state, err := ParseLook(reply)
	if err != nil {
		return Listing{}, err
	}
	links := map[string]State{}
	for _, link := range reply.Groups("link") {
		if links[string(link[0].Data)], err = ParseLook(link); err != nil {
			return Listing{}, err
		}
	}
	listing := Listing{State: state, Forbidden: reply.Has("forbidden")}
	for rest, _ := reply.Find("entries"); len(rest) > 0; {
		version, afterVersion, _ := bytes.Cut(rest, []byte(" ./"))
		name, afterName, ended := bytes.Cut(afterVersion, []byte("/\n"))
		info, err := ParseInfo(string(version))
		if err != nil || !ended || !isName(string(name)) {
			return Listing{}, shell.Malformed("listing", version)
		}
		entry := Entry{string(name), State{Real: path.Join(state.Real, string(name)), Info: info}}
		if info.Type == Symlink {
			entry.State.Info = nil
			if followed, ok := links[entry.Name]; ok {
				entry.State = followed
			}
		}
		listing.Entries, rest = append(listing.Entries, entry), afterName
	}
	return listing, nil
}

func isName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00")
}
