//go:build linux

package parity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

// side is one of the two agents of a twin.
type side struct {
	agent
	name string
	// machine is where the agent's tools act, and desk is where its DSH runs.
	machine, desk *testhost.Machine
	account       string // of DSH, on desk
	// talk is the conversation in hand: the main agent's, or a subagent's.
	talk *model.Session
	// random holds the random names that this agent has been shown, in order.
	random []string
}

// randomName matches spill files and stock DSH's staging folders.
var randomName = regexp.MustCompile(`/tmp/dsh-(spill|subprocess)-[\w/.-]*\w|\.\d+\.[0-9a-f-]{36}\.tmpdir`)

// mask replaces each random name with a placeholder that is the same on both sides.
func (s *side) mask(text string) string {
	return randomName.ReplaceAllStringFunc(text, func(name string) string {
		if !slices.Contains(s.random, name) {
			s.random = append(s.random, name)
		}
		return placeholder(slices.Index(s.random, name))
	})
}

// unmask gives calls this side's own names in place of placeholders.
func (s *side) unmask(calls []model.Call) []model.Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		for key, value := range call.Args {
			for n, name := range s.random {
				if value == placeholder(n) {
					calls[i] = calls[i].With(key, name)
				}
			}
		}
	}
	return calls
}

func placeholder(n int) string { return fmt.Sprintf("<random-%d>", n) }

// spills returns the placeholders of the files that a result points to.
func spills(result string) []string {
	return regexp.MustCompile(`<random-\d+>`).FindAllString(result, -1)
}

// lastSpill is the last of spills, or a name that no file has.
func lastSpill(result string) string {
	found := append([]string{"no spill file was named"}, spills(result)...)
	return found[len(found)-1]
}

// inFixedOrder sorts the files of a search result. rg searches them in parallel,
// and files that a script makes at once may or may not tie in modification time.
func inFixedOrder(tool, result string) string {
	separator, isSearch := map[string]string{"grep": "\n\n", "glob": "\n"}[tool]
	if !isSearch || strings.HasPrefix(result, "Error") {
		return result
	}
	parts := strings.Split(result, separator)
	slices.Sort(parts)
	return strings.Join(parts, separator)
}
