//go:build linux

package conformance

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/provider"
)

func TestAnyTextStaysTextOnEveryShell(t *testing.T) {
	t.Parallel()
	pieces := []string{"'", `"`, `\`, "$(touch ran)", "`touch ran`", "\n", " ", "-", "%s", "*", "[", "!", "~", ";", "#", "é", "\x01", "\x1e", "\x7f", "\x81", "\xff"}
	onEveryBackend(t, map[string]func(*site){"as a name, content, argument and variable": func(s *site) {
		random := rand.New(rand.NewPCG(1, 1))
		var names []string
		for range 8 {
			var text strings.Builder
			for range 3 + random.IntN(8) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			word := text.String()
			names = append(names, word)
			_, err := s.write(word, word, provider.Guard{IfAbsent: true})
			s.must(err)
			command := s.command("sh", "-c", `cat "./$1"; printf %s "$WORD"`, "sh", word)
			command.Env = map[string]string{"WORD": word}
			s.equal(s.run(command).stdout, word+word)
		}
		entries, err := s.FS.ListDir(s.ctx(), s.file("."))
		s.must(err)
		slices.Sort(names)
		s.equal(slices.EqualFunc(entries, names, func(entry provider.Entry, name string) bool { return entry.Name == name }), true)
	}})
}
