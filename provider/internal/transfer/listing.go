package transfer

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

const (
	maxEntries = 2_000_000
	maxRecord  = 64 << 10
	maxNames   = 256 << 20 // bytes, together
)

var errTooMany = errors.New("it holds more than 2,000,000 entries, or 256 MiB of names: copy its folders one by one")

func (e entry) isLink() bool { return e.mode&fs.ModeSymlink != 0 }

func entryOf(name string, info fs.FileInfo) entry {
	return entry{name: name, mode: info.Mode(), size: info.Size(), modified: info.ModTime()}
}

// listHere appends what a local folder holds.
func (c *copying) listHere(ctx context.Context, listing []entry, dir string) ([]entry, error) {
	children, err := os.ReadDir(filepath.Join(c.Source, dir))
	if err != nil {
		c.skip(dir, err)
	}
	for _, child := range children {
		name := path.Join(dir, child.Name())
		info, err := child.Info()
		if err != nil {
			c.skip(name, err)
			continue
		}
		if listing = append(listing, entryOf(name, info)); len(listing) > maxEntries {
			return nil, errTooMany
		}
		if info.IsDir() {
			if listing, err = c.listHere(ctx, listing, name); err != nil {
				return nil, err
			}
		}
	}
	return listing, context.Cause(ctx)
}

// listThere lists a folder on the machine, itself first.
func (c *copying) listThere(ctx context.Context) ([]entry, error) {
	var found surveyed
	complaints, err := c.Runner.Run(ctx, errand.Errand{Library: library, Command: shell.Command("inventory", c.Source), Output: &found})
	if err != nil {
		return nil, err
	}
	if len(found.entries) == 0 || found.entries[0].name != "." || len(found.rest) > 0 {
		return nil, shell.Malformed("listing", []byte(complaints))
	}
	c.reportLines(complaints)
	return found.entries, nil
}

// reportLines passes on the complaints of a program that has carried on.
func (c *copying) reportLines(complaints string) {
	for line := range strings.Lines(complaints) {
		c.report(errors.New(strings.TrimSpace(line)))
	}
}

// surveyed parses the output of inventory as it comes.
type surveyed struct {
	entries []entry
	names   int
	rest    []byte
}

func (s *surveyed) Write(data []byte) (int, error) {
	s.rest = append(s.rest, data...)
	for {
		record, rest, whole := bytes.Cut(s.rest, []byte("//\n"))
		if !whole && len(record) <= maxRecord {
			return len(data), nil
		}
		version, name, _ := strings.Cut(string(record), " .")
		e, err := parseVersion(version)
		e.name = "."
		if name != "" {
			e.name = strings.Clone(name[1:])
		}
		switch s.names += len(e.name) + len(e.inode); {
		case err != nil || !whole || name != "" && !isBelow(name):
			return 0, shell.Malformed("listing", record)
		case len(s.entries) == maxEntries || s.names > maxNames:
			return 0, errTooMany
		}
		s.entries, s.rest = append(s.entries, e), rest
	}
}

// isBelow accepts "/a/b", but nothing that is not clean.
func isBelow(name string) bool {
	return name != "/" && path.IsAbs(name) && path.Clean(name) == name && !strings.Contains(name, "\x00")
}

// parseVersion reads look.sh's stat_format.
func parseVersion(version string) (e entry, err error) {
	const fieldsInFormat, modeField, sizeField, inodeField, dayField, timeField = 14, 0, 5, 7, 8, 9
	fields := strings.Fields(version[:min(len(version), maxRecord)])
	if len(fields) < fieldsInFormat {
		return e, shell.Malformed("file status", []byte(version))
	}
	mode, modeErr := strconv.ParseUint(fields[modeField], 16, 32)
	size, sizeErr := strconv.ParseUint(fields[sizeField], 10, 62)
	modified, timeErr := parseTime(fields[dayField], fields[timeField])
	if errors.Join(modeErr, sizeErr, timeErr) != nil {
		return e, shell.Malformed("file status", []byte(version))
	}
	return entry{mode: fileMode(mode), size: int64(size), modified: modified, inode: strings.Clone(fields[inodeField])}, nil
}

func parseTime(day, clock string) (time.Time, error) {
	if day != "-" {
		return time.Parse(time.DateTime, day+" "+clock)
	}
	// BSD's stat counts seconds.
	since, err := time.ParseDuration(clock + "s")
	return time.Unix(0, 0).Add(since), err
}

const (
	unixSetgid = 0o2000
	unixSticky = 0o1000
)

func fileMode(unix uint64) fs.FileMode {
	mode := fs.FileMode(unix).Perm()
	if unix&unixSetgid != 0 {
		mode |= fs.ModeSetgid
	}
	if unix&unixSticky != 0 {
		mode |= fs.ModeSticky
	}
	switch unix & 0o170000 {
	case 0o100000:
		return mode
	case 0o040000:
		return mode | fs.ModeDir
	case 0o120000:
		return mode | fs.ModeSymlink
	}
	return mode | fs.ModeIrregular
}

func unixMode(mode fs.FileMode) int64 {
	unix := int64(mode.Perm())
	if mode&fs.ModeSetgid != 0 {
		unix |= unixSetgid
	}
	if mode&fs.ModeSticky != 0 {
		unix |= unixSticky
	}
	return unix
}

// intact reports whether a file can have been read whole between two looks at it. One that
// has grown passes, as a log that is being written does.
func intact(before, after entry) bool {
	return before.inode == after.inode && (after.size > before.size || after.size == before.size && after.modified.Equal(before.modified))
}
