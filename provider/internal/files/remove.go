package files

import "github.com/dshremote/dshremote/provider/internal/shell"

// Removal is the save that leaves no file in place of that version.
func Removal(version string) Save {
	return Save{Expect: version, Content: &Content{}, remove: true}
}

// removal follows the check that the file is unchanged.
func (s Save) removal() string {
	return "section unlink && rm -f -- " + shell.Quote(s.Real)
}
