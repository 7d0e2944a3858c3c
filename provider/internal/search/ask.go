package search

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

var (
	//go:embed walk.sh
	walkSource string
	//go:embed rules.sh
	rulesSource string
	//go:embed narrow.sh
	narrowSource string

	library = shell.Common + shell.Library(walkSource+rulesSource+narrowSource)
)

// maxPathBytes keeps a command well within the least ARG_MAX that we may meet.
const maxPathBytes = 96 << 10

// askAbout calls a function of the library with those paths that are wanted.
func (s *search) askAbout(ctx context.Context, function string, paths []string, wanted func(string) bool) error {
	var batch []string
	size := 0
	for at, name := range paths {
		if wanted(name) {
			batch, size = append(batch, "./"+name), size+len(name)+16
		}
		if size > maxPathBytes || size > 0 && at == len(paths)-1 {
			if err := s.ask(ctx, append([]string{"revisit", function}, batch...)...); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return nil
}

// ask calls a function of the library, in one round trip, and takes its answer in.
func (s *search) ask(ctx context.Context, call ...string) error {
	mark := rand.Text()
	argv := append([]string{"/bin/sh", "-c", `library=$1; export library; shift; eval "$library"; "$@"; section end`,
		"sh", s.settings(mark) + library}, call...)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answer, stdout := io.Pipe()
	var stderr heldBuffer
	ran := make(chan error, 1)
	go func() {
		ran <- s.run(ctx, argv, stdout, &stderr)
		_ = stdout.Close()
	}()
	err := s.read(shell.NewSections(answer, mark))
	if err != nil && !errors.Is(err, shell.ErrLost) {
		cancel()
	}
	_, _ = io.Copy(io.Discard, answer)
	runErr := <-ran
	if errors.Is(err, shell.ErrLost) {
		return cmp.Or(runErr, fmt.Errorf("the search broke off on the machine, which said %.300q: try it again", stderr.data))
	}
	s.readComplaints(string(stderr.data))
	return cmp.Or(err, runErr)
}

// settings assigns the variables that the library reads.
func (s *search) settings(mark string) string {
	var script strings.Builder
	set := func(name string, lines ...string) {
		script.WriteString(name + "=" + shell.Quote(strings.Join(lines, "\n")) + "\n")
	}
	setIf := func(name string, on bool) { fmt.Fprintf(&script, "%s=%t\n", name, on) }

	root := cmp.Or(s.root, ".")
	if !path.IsAbs(root) {
		root = "./" + root
	}
	excluded := s.tree.Globs.ExcludedNames()
	filters := !s.tree.Globs.ListEveryFolder()
	if filters && !s.hidden {
		excluded = append(excluded, ".?*")
	}
	set("mark", mark)
	set("root", root)
	set("outlines", s.tree.Globs.Outlines(s.root == "" || s.root == "." || s.root == "./")...)
	set("excluded", excluded...)
	setIf("obey_rules", !s.noIgnore)
	setIf("guess", filters && !s.noIgnore)
	setIf("want_sample", s.root == "")
	if s.regex != nil {
		set("expression", s.regex.Loosened())
		set("literals", s.regex.Literals()...)
	}
	return script.String()
}

// read takes in the sections of one answer. Matches are printed as they come.
func (s *search) read(sections *shell.Sections) error {
	var subject string // the folder or the file that the next sections speak of
	var lines *fileSearch
	name, err := sections.Next(io.Discard)
	for err == nil && name != "end" {
		var body heldBuffer
		var sink io.Writer = &body
		finish := func() error { return s.note(name, subject, string(body.data)) }
		switch name {
		case "about":
			finish = func() error {
				subject = strings.TrimPrefix(string(body.data), "./")
				return nil
			}
		case "nul":
			finish = func() error {
				position, err := strconv.Atoi(string(body.data))
				if err != nil {
					return shell.Malformed("offset", body.data)
				}
				lines = s.openFile(subject, position-1)
				return nil
			}
		case "unended":
			finish = func() (err error) {
				if lines == nil {
					return shell.Malformed("search result", []byte(name))
				}
				if lines.unended, err = strconv.Atoi(string(body.data)); err != nil {
					return shell.Malformed("line number", body.data)
				}
				return nil
			}
		case "lines":
			writer := &lineWriter{each: s.namedLines()}
			sink, finish = writer, writer.flush
		case "numbered", "plain", "utf16":
			if lines == nil {
				return shell.Malformed("search result", []byte(name))
			}
			sink, finish = lines.reader(name)
		}
		var next string
		if next, err = sections.Next(sink); err == nil {
			err = cmp.Or(finish(), s.out.Flush())
		}
		name = next
	}
	return err
}

// note takes in a section that tells of the tree.
func (s *search) note(section, subject, body string) error {
	if s.held += len(body); s.held > maxHeld {
		return errTooMuch
	}
	switch section {
	case "working":
		s.tree.WorkingFolder = body
	case "real":
		s.tree.Real = body
	case "unreachable":
		s.failures = append(s.failures, s.unreachable(body))
	case "repository":
		s.tree.AddRepository(subject)
	case "global":
		s.tree.AddGlobal(body)
	case ".rgignore", ".ignore", ".gitignore", ".git/info/exclude":
		s.tree.AddFile(subject, section, body)
	case "skipped":
		s.skipped = append(s.skipped, splitPaths(body)...)
	case "deferred":
		s.deferred = append(s.deferred, splitPaths(body)...)
	case "sample":
		s.takeSample(body)
	case "entries":
		return s.addEntries(body)
	default:
		return shell.Malformed("search result", []byte(section))
	}
	return nil
}

// sampleBytes is as in walk.sh.
const sampleBytes = 4096

func (s *search) takeSample(sample string) {
	s.unsure = s.unsure || len(sample) == sampleBytes
	for _, file := range splitPaths(sample) {
		s.searched = s.searched || s.tree.Wants(file)
	}
}

// splitPaths drops a last path that lacks its NUL.
func splitPaths(list string) []string {
	paths := strings.Split(list, "\x00")
	for at, name := range paths {
		paths[at] = strings.TrimPrefix(name, "./")
	}
	return paths[:len(paths)-1]
}
