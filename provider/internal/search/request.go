package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnsupported means that only a real rg could serve the arguments.
var ErrUnsupported = errors.New("it needs ripgrep 14 or later on the machine: install that, or search with grep and find in a command")

// request is what DSH and the CLI ask of rg.
type request struct {
	patterns []string
	globs    []string
	root     string // "" for the working folder
	order    string // "", "path" or "modified"

	list, json, null, hidden, noIgnore bool
}

// Split returns copies of the arguments before and after "--".
func Split(args []string) (flags, paths []string) {
	if at := slices.Index(args, "--"); at >= 0 {
		return slices.Clone(args[:at]), slices.Clone(args[at+1:])
	}
	return slices.Clone(args), nil
}

func parseRequest(args []string) (request, error) {
	var r request
	var numbered, named bool
	switches := map[string]*bool{
		"--files": &r.list, "--json": &r.json, "--null": &r.null, "--hidden": &r.hidden, "--no-ignore": &r.noIgnore,
		"--line-number": &numbered, "--with-filename": &named,
	}
	flags, paths := Split(args)
	for _, flag := range flags {
		switch name, value, hasValue := strings.Cut(flag, "="); {
		case switches[flag] != nil:
			*switches[flag] = true
		case name == "--regexp" && hasValue:
			r.patterns = append(r.patterns, value)
		case name == "--glob" && hasValue:
			r.globs = append(r.globs, value)
		case flag == "--sort=path" || flag == "--sort=modified":
			r.order = value
		case flag != "--no-config" && flag != "--path-separator=/":
			return r, fmt.Errorf("cannot search with %q: %w", flag, ErrUnsupported)
		}
	}
	listing := r.list && !r.json && len(r.patterns) == 0
	matching := !r.list && len(r.patterns) == 1 && (r.json || numbered && named) && !r.null && r.order == ""
	if listing == matching || len(paths) > 1 || slices.Contains(paths, "") || slices.Contains(paths, "-") {
		return r, fmt.Errorf("cannot search with %q: %w", args, ErrUnsupported)
	}
	if len(paths) == 1 {
		r.root = paths[0]
	}
	return r, nil
}

// prefix is what rg's walk puts before a path in the searched folder.
func (r request) prefix() string {
	if r.root == "" {
		return "./"
	}
	return strings.TrimSuffix(r.root, "/") + "/"
}

// show spells a file as results do. "." is the root itself, when that is a file.
func (r request) show(file string) string {
	switch {
	case file == ".":
		return r.root
	case r.root == "":
		return file
	}
	return r.prefix() + file
}
