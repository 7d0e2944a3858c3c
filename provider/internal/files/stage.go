package files

import (
	"fmt"
	"os"
	"path"
	"strings"
	"uuid"
)

// stage is where new content waits beside its target: a file or, if private, a
// folder that holds a file of the same name. The folder costs three more programs.
type stage struct {
	path    string
	private bool
}

// newStage names it as DSH names its own, so that ignore rules written for those cover ours.
func (s Save) newStage() stage {
	dir, name := path.Split(s.Real)
	const longestName = 190
	if len(name) > longestName {
		name = strings.ToValidUTF8(name[:longestName], "")
	}
	return stage{
		path:    fmt.Sprintf("%s.%s.%d.%s.tmpdir", dir, name, os.Getpid(), uuid.New()),
		private: s.Content.small == nil || !s.asOpenAsANewFile(),
	}
}

// asOpenAsANewFile reports whether all who can read a new file in that folder may read this one.
func (s Save) asOpenAsANewFile() bool {
	const readableByAll = 0o444
	if s.Content.Mode != nil && *s.Content.Mode&readableByAll != readableByAll {
		return false
	}
	old, err := ParseInfo(s.Expect)
	return s.Expect == ExpectAbsent || err == nil && old.Mode()&readableByAll == readableByAll
}

func (s stage) name() string { return path.Base(s.path) }

// file is the staged file, from the target's folder.
func (s stage) file() string {
	if s.private {
		return s.name() + "/" + s.name()
	}
	return s.name()
}

// kept is where overwrite.sh leaves the staged file if it fails midway.
func (s stage) kept() string {
	return s.path + ".kept" + strings.TrimPrefix(s.file(), s.name())
}
