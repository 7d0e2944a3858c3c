package search

import (
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/confine"
)

// Shorten makes the results of rg with args relative to dir, where they lie in
// it. DSH would do that, but only knows the anchor. Call flush at the end.
func Shorten(dir string, args []string, stdout io.Writer) (_ io.Writer, flush func() error) {
	flags, paths := Split(args)
	if !slices.ContainsFunc(paths, path.IsAbs) || slices.Contains(flags, "--null") {
		return stdout, func() error { return nil }
	}
	shorten := shortenPath
	if slices.Contains(flags, "--json") {
		shorten = shortenRecord
	}
	lines := &lineWriter{each: func(line []byte) error {
		_, err := stdout.Write(shorten(dir, line))
		return err
	}}
	return lines, lines.flush
}

func relativeTo(dir, file string) string {
	clean := path.Clean(file)
	switch {
	case !confine.Within(dir, clean):
		return file
	case clean == dir:
		return "."
	}
	return strings.TrimPrefix(clean[len(dir):], "/")
}

func shortenPath(dir string, line []byte) []byte {
	return []byte(relativeTo(dir, strings.TrimSuffix(string(line), "\n")) + "\n")
}

var recordPath = regexp.MustCompile(`^\{"type":"\w+","data":\{"path":\{"text":("(?:[^"\\]|\\.)*")`)

func shortenRecord(dir string, line []byte) []byte {
	span := recordPath.FindSubmatchIndex(line)
	var file string
	if span == nil || json.Unmarshal(line[span[2]:span[3]], &file) != nil {
		return line
	}
	quoted, _ := json.Marshal(relativeTo(dir, file))
	return slices.Concat(line[:span[2]], quoted, line[span[3]:])
}
