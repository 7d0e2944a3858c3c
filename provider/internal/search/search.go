// Package search makes the machine's ripgrep answer as the one that DSH ships
// would, had DSH run there.
package search

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed by_time.sh
var byTimeSource string

const (
	// Before version 14, rg sorted by time only within each folder, and worded errors differently.
	modernVersion = 14

	// maxHeld bounds what must be held whole: a line, or a list to be sorted.
	maxHeld = 128 << 20
)

var errTooMuch = errors.New("the search has too many results: narrow its pattern or its path")

// Run is one search: a command, and the writers for its output.
type Run struct {
	Argv           []string
	Stdout, Stderr io.Writer

	finishers []func() error
}

// Plan prepares rg, of the given major version, to run with args in dir.
func Plan(program string, version int, dir string, args []string, stdout, stderr io.Writer) *Run {
	flags, paths := Split(args)
	run := &Run{Stdout: stdout, Stderr: stderr}

	// DSH shortens results that lie in its working folder, but only knows the anchor.
	if slices.ContainsFunc(paths, path.IsAbs) && !slices.Contains(flags, "--null") {
		shorten := shortenPath
		if slices.Contains(flags, "--json") {
			shorten = shortenRecord
		}
		lines := &lineWriter{sink: stdout, change: func(line []byte) []byte { return shorten(dir, line) }}
		run.Stdout, run.finishers = lines, append(run.finishers, lines.flush)
	}

	command := []string{program}
	if version < modernVersion {
		if at := slices.Index(flags, "--sort=modified"); at >= 0 && slices.Contains(flags, "--files") {
			// One thread, so that equal times stay in the order of the walk.
			flags = slices.Replace(flags, at, at+1, "--null", "--threads=1")
			command = []string{"/bin/sh", "-c", shell.Library(byTimeSource), "sh", program}
			run.Stdout = run.hold(run.Stdout, sortByTime)
		}
		for at, flag := range flags {
			if pattern, ok := strings.CutPrefix(flag, "--regexp="); ok {
				flags[at] = "--regexp=(?:" + pattern + ")"
			}
		}
		run.Stderr = run.hold(stderr, func(text []byte) []byte { return modernise(text, paths) })
	}

	run.Argv = slices.Concat(command, flags)
	if len(paths) > 0 {
		run.Argv = slices.Concat(run.Argv, []string{"--"}, paths)
	}
	return run
}

// Split returns copies of the arguments before and after "--".
func Split(args []string) (flags, paths []string) {
	if at := slices.Index(args, "--"); at >= 0 {
		return slices.Clone(args[:at]), slices.Clone(args[at+1:])
	}
	return slices.Clone(args), nil
}

// Finish writes what was held back. Call it after the command has ended.
func (r *Run) Finish() error {
	var err error
	for _, finish := range slices.Backward(r.finishers) {
		err = errors.Join(err, finish())
	}
	return err
}

func (r *Run) hold(sink io.Writer, change func([]byte) []byte) io.Writer {
	held := &heldBuffer{}
	r.finishers = append(r.finishers, func() error {
		_, err := sink.Write(change(held.data))
		return err
	})
	return held
}

type heldBuffer struct{ data []byte }

func (b *heldBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > maxHeld {
		return 0, errTooMuch
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// lineWriter changes each line, with its newline, on its way to sink.
type lineWriter struct {
	sink    io.Writer
	change  func([]byte) []byte
	partial heldBuffer
}

func (w *lineWriter) Write(data []byte) (int, error) {
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
		w.partial.data = append(w.partial.data, data[:end]...)
		if err := w.flush(); err != nil {
			return 0, err
		}
		_, err := w.partial.Write(data[end:])
		return len(data), err
	}
	return w.partial.Write(data)
}

func (w *lineWriter) flush() error {
	var changed []byte
	for line := range bytes.Lines(w.partial.data) {
		changed = append(changed, w.change(line)...)
	}
	w.partial.data = w.partial.data[:0]
	_, err := w.sink.Write(changed)
	return err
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

const timeLayout = "2006-01-02 15:04:05.000000000 +0000 "

// sortByTime orders the output of by_time.sh, oldest first, and drops the times.
func sortByTime(listing []byte) []byte {
	type file struct{ time, name []byte }
	var files []file
	for line := range bytes.Lines(listing) {
		if len(line) > len(timeLayout) && bytes.HasSuffix(line[:len(timeLayout)], []byte(" +0000 ")) {
			files = append(files, file{line[:len(timeLayout)], line[len(timeLayout):]})
		} else if last := len(files) - 1; last >= 0 {
			files[last].name = slices.Concat(files[last].name, line) // The name holds a newline.
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return bytes.Compare(a.time, b.time) })
	sorted := make([]byte, 0, len(listing))
	for _, file := range files {
		sorted = append(sorted, file.name...)
	}
	return sorted
}

var messageStart = regexp.MustCompile(`(?m)^(regex parse error:|error parsing glob |the literal |No files were searched|.*\(os error \d+\)$)`)

// unresolvable matches ENOENT, ENOTDIR and ELOOP.
var unresolvable = regexp.MustCompile(`^[^:]*\(os error (2|20|40)\)`)

// modernise words an old rg's complaints as the one that DSH ships does.
func modernise(complaints []byte, paths []string) []byte {
	text := strings.Replace(string(complaints), `the literal '"\n"'`, `the literal "\n"`, 1)
	for _, named := range paths {
		if cause, ok := strings.CutPrefix(text, named+": "); ok && unresolvable.MatchString(cause) {
			text = named + ": IO error for operation on " + text
		}
	}
	text = strings.ReplaceAll(text, "Too many levels of symbolic links (os", "Symbolic link loop (os")
	return []byte(messageStart.ReplaceAllString(text, "rg: $1"))
}
