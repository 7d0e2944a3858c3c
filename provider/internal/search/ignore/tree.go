// Package ignore decides which files ripgrep would visit, from its globs and
// from ignore files that the caller has fetched.
package ignore

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// sources are a folder's ignore files, the strongest first. Any file of a
// stronger kind overrules all of a weaker one, however near they lie.
var sources = [...]struct {
	name string
	git  bool // it counts only in a repository, and not from above its top
}{{".rgignore", false}, {".ignore", false}, {".gitignore", true}, {".git/info/exclude", true}}

type folder struct {
	rules      [len(sources)]rules
	repository bool
	faults     [len(sources)][]string
}

// Tree is one searched folder. Paths in it are clean and relative, "." being the
// folder itself; the folders above it go by their real paths. Fill it before asking it.
type Tree struct {
	Globs  Globs
	Hidden bool // hidden files are wanted

	Prefix        string // what rg prints before a path in the tree
	Real          string // the tree's real path
	WorkingFolder string // its real path

	folders map[string]*folder
	global  rules
	entered map[string]bool
}

func (t *Tree) folder(name string) *folder {
	if t.folders == nil {
		t.folders = map[string]*folder{}
	}
	if t.folders[name] == nil {
		t.folders[name] = &folder{}
	}
	t.entered = nil
	return t.folders[name]
}

// AddRepository notes the top of a repository.
func (t *Tree) AddRepository(dir string) { t.folder(dir).repository = true }

// AddFile takes in an ignore file of dir, such as .gitignore.
func (t *Tree) AddFile(dir, name, content string) {
	shown := path.Join(dir, name)
	if !path.IsAbs(dir) {
		shown = t.Prefix + shown
	}
	for at, source := range sources {
		if source.name == name {
			f := t.folder(dir)
			f.rules[at], f.faults[at] = parseFile(shown, content)
		}
	}
}

// AddGlobal takes in git's ignore file for all repositories.
func (t *Tree) AddGlobal(content string) { t.global, _ = parseFile("", content) }

// Faults returns the bad lines of the ignore files that count. rg only warns of
// those in the tree, but fails for those above it, in one message.
func (t *Tree) Faults() (warnings, failures []string) {
	for _, name := range slices.Sorted(maps.Keys(t.folders)) {
		switch faults := strings.Join(slices.Concat(t.folders[name].faults[:]...), "\n"); {
		case faults == "":
		case path.IsAbs(name):
			failures = append(failures, faults)
		case t.Enters(name):
			warnings = append(warnings, faults)
		}
	}
	if len(failures) > 1 {
		failures = []string{strings.Join(failures, "\n")}
	}
	return warnings, failures
}

// Enters tells whether rg would walk into a folder.
func (t *Tree) Enters(dir string) bool {
	entered, known := t.entered[dir]
	if !known {
		entered = dir == "." || t.Enters(path.Dir(dir)) && t.allows(dir, true)
		if t.entered == nil {
			t.entered = map[string]bool{}
		}
		t.entered[dir] = entered
	}
	return entered
}

// Wants tells whether rg would visit a file.
func (t *Tree) Wants(file string) bool { return t.Enters(path.Dir(file)) && t.allows(file, false) }

func (t *Tree) allows(name string, isFolder bool) bool {
	fromWorking := t.fromWorkingFolder(name)
	if said := t.Globs.rules.judge(fromWorking, isFolder); said != silent {
		return said == listed
	}
	if !isFolder && t.Globs.selective() {
		return false
	}
	if said := t.judge(name, fromWorking, isFolder); said != silent {
		return said == excepted
	}
	// To rg 15, a name that ends in a dot is not hidden.
	return t.Hidden || !strings.HasPrefix(path.Base(name), ".") || strings.HasSuffix(name, ".")
}

// fromWorkingFolder spells a path as globs see it. rg goes by the text alone.
func (t *Tree) fromWorkingFolder(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(t.Prefix+name, "./"), "./")
	if rest, within := strings.CutPrefix(name, t.WorkingFolder); within {
		return strings.TrimPrefix(rest, "/")
	}
	return name
}

func (t *Tree) judge(name, fromWorking string, isFolder bool) verdict {
	var said [len(sources)]verdict
	inRepository := false
	consult := func(dir, relative string) {
		f := t.folders[dir]
		if f == nil {
			return
		}
		for at, source := range sources {
			if said[at] == silent && (!source.git || !inRepository) {
				said[at] = f.rules[at].judge(relative, isFolder)
			}
		}
		inRepository = inRepository || f.repository
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		consult(dir, strings.TrimPrefix(name, dir+"/"))
	}
	for dir, relative := t.Real, name; path.Dir(dir) != dir; {
		dir, relative = path.Dir(dir), path.Base(dir)+"/"+relative
		consult(dir, relative)
	}
	for at, source := range sources {
		if said[at] != silent && (!source.git || inRepository) {
			return said[at]
		}
	}
	if inRepository {
		return t.global.judge(fromWorking, isFolder)
	}
	return silent
}
