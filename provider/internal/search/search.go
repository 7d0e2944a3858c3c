// Package search answers as the ripgrep that DSH ships would, had DSH run on the
// machine. Where that has no rg, find and grep narrow the search there, and
// every decision is taken here. docs/search.md has the outline.
package search

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/dshremote/dshremote/provider/internal/search/ignore"
	"github.com/dshremote/dshremote/provider/internal/search/regex"
)

// The exit codes of rg.
const (
	found        = 0
	foundNothing = 1
	failed       = 2
)

const nothingSearched = "No files were searched, which means ripgrep probably applied a filter you didn't expect.\n" +
	"Running with --debug will show why files are being skipped."

// Runner runs a command in the working folder, and returns after its last output.
type Runner func(ctx context.Context, argv []string, stdout, stderr io.Writer) error

// search is one run of the rg that is not there. Paths are as in ignore.Tree.
type search struct {
	request
	run   Runner
	regex *regex.Regex
	tree  ignore.Tree
	out   *bufio.Writer

	// What the machine has told so far.
	held     int
	entries  []entry
	skipped  []string // folders that it guessed to be excluded
	deferred []string // files that it guessed to be ignored, or whose names hold a newline
	unsure   bool     // its sample of the files was cut short
	searched bool     // some file is wanted
	matched  bool
	failures []string
}

// Emulate does what rg would with args, and returns rg's exit code. An error
// means that there is no answer, whatever has been written.
func Emulate(ctx context.Context, run Runner, args []string, stdout, stderr io.Writer) (int, error) {
	request, err := parseRequest(args)
	if err != nil {
		return failed, err
	}
	s := &search{request: request, run: run, out: bufio.NewWriterSize(stdout, 32<<10)}
	if err := s.compile(); err != nil {
		return failed, complain(stderr, err.Error())
	}
	if err := s.explore(ctx); err != nil {
		return failed, err
	}
	if s.list {
		s.printEntries()
	}
	warnings, failures := s.tree.Faults()
	failures = append(failures, s.failures...)
	if !s.list && s.root == "" && !s.searched {
		failures = append(failures, nothingSearched)
	}
	err = cmp.Or(s.out.Flush(), complain(stderr, slices.Concat(warnings, failures)...))
	switch {
	case len(failures) > 0:
		return failed, err
	case s.matched:
		return found, err
	}
	return foundNothing, err
}

func (s *search) compile() (err error) {
	if slices.ContainsFunc(slices.Concat(s.patterns, s.globs), func(text string) bool { return !utf8.ValidString(text) }) {
		return errors.New("a pattern or a glob is not valid UTF-8: write a byte in a pattern as (?-u:\\xFF)")
	}
	s.tree = ignore.Tree{Hidden: s.hidden, Prefix: s.prefix()}
	if s.tree.Globs, err = ignore.ParseGlobs(s.globs); err == nil && !s.list {
		s.regex, err = regex.Compile(s.patterns[0])
	}
	return err
}

func (s *search) explore(ctx context.Context) error {
	if s.list {
		return s.walk(ctx, "walk_and_list")
	}
	if err := s.walk(ctx, "walk_and_search"); err != nil {
		return err
	}
	if err := s.askAbout(ctx, "search_each", s.deferred, s.tree.Wants); err != nil || s.searched || !s.unsure {
		return err
	}
	// Only a whole listing can tell "no matches" from "no files". It meets the same faults again.
	s.failures = nil
	err := s.walk(ctx, "walk_and_list")
	s.searched = slices.ContainsFunc(s.entries, func(e entry) bool { return s.tree.Wants(e.path) })
	return err
}

// walk goes back only for the folders that the machine was wrong to leave out.
func (s *search) walk(ctx context.Context, action string) error {
	s.skipped = nil
	if err := s.ask(ctx, "survey", action); err != nil {
		return err
	}
	return s.askAbout(ctx, action, s.skipped, s.tree.Enters)
}

func complain(stderr io.Writer, complaints ...string) error {
	for _, complaint := range complaints {
		valid, _ := unicode.UTF8.NewDecoder().String(complaint) // It replaces bad bytes, as rg does.
		if _, err := fmt.Fprintf(stderr, "rg: %s\n", valid); err != nil {
			return err
		}
	}
	return nil
}
