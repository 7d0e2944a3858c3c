package files

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// snapshotRead covers the 64 KiB of instructions that DSH gives a model.
const snapshotRead = 64 << 10

// Watched is a path to include in a snapshot.
type Watched struct {
	Path        string
	WantContent bool

	// Skills makes a folder's version change with each skill in it too.
	Skills bool
}

// Snapshot is the script that stats many paths at once. It must come last.
func Snapshot(watched []Watched) string {
	args := []string{strconv.Itoa(snapshotRead)}
	var skillFolders []string
	for _, file := range watched {
		if file.Skills {
			skillFolders = append(skillFolders, file.Path)
		}
		if file.WantContent {
			args = append(args, "+"+file.Path)
		} else {
			args = append(args, file.Path)
		}
	}
	return shell.Command("skills", skillFolders...) + shell.Command("snapshot", args...)
}

// ParseSnapshot reads the answer to Snapshot. Paths are not resolved. It
// reports false if there is none.
func ParseSnapshot(reply shell.Reply, watched []Watched) (map[string]State, bool) {
	lines := strings.SplitN(reply.Line("snapshot"), "\n", len(watched)+2)
	exists, versions := lines[0], lines[1:]
	if len(exists) != len(watched) || strings.Count(exists, "1") != len(versions) {
		return nil, false
	}
	states := make(map[string]State, len(watched))
	for at, file := range watched {
		state := State{Real: file.Path}
		if exists[at] == '1' {
			var err error
			if state.Info, err = ParseInfo(versions[0]); err != nil {
				state.Err = parseFailure(versions[0])
			} else if file.Skills {
				state.Info.Version += fmt.Sprintf(" %x", sha256.Sum256([]byte(reply.Line("skills"))))
			}
			versions = versions[1:]
		}
		states[file.Path] = state
	}
	for _, wanted := range reply.Groups("wanted") {
		if state, ok := states[string(wanted[0].Data)]; ok {
			state.Content, _ = parseContent(wanted, snapshotRead)
			states[state.Real] = state
		}
	}
	return states, true
}
