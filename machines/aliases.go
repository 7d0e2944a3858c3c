package machines

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Aliases lists, in order, the names on the Host lines of an ssh_config file
// and of the files that it includes, leaving patterns out. An empty path means
// ~/.ssh/config, which may be absent.
func Aliases(path string) ([]string, error) {
	scan := aliasScan{seen: map[string]bool{}}
	if path != "" {
		err := scan.file(path)
		return scan.aliases, err
	}
	if err := scan.file(sshPath("~/.ssh/config")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return scan.aliases, nil
}

type aliasScan struct {
	aliases []string
	seen    map[string]bool // Files, since they can include each other.
}

func (s *aliasScan) file(path string) error {
	if s.seen[path] {
		return nil
	}
	s.seen[path] = true
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot read ssh_config: %w", err)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		keyword, rest := cutKeyword(line)
		rest, _, _ = strings.Cut(strings.ReplaceAll(rest, "\t", " "), " #")
		words, _ := splitWords(rest) // ssh reports a bad line when it is used.
		for _, word := range words {
			switch keyword {
			case "host":
				s.add(word)
			case "include":
				s.include(word)
			}
		}
	}
	return nil
}

func (s *aliasScan) add(pattern string) {
	if _, err := ParseDestination(pattern); err == nil && pattern[0] != '!' && !slices.Contains(s.aliases, pattern) {
		s.aliases = append(s.aliases, pattern)
	}
}

func (s *aliasScan) include(pattern string) {
	if pattern = sshPath(pattern); !filepath.IsAbs(pattern) {
		pattern = filepath.Join(sshPath("~/.ssh"), pattern)
	}
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		_ = s.file(path) // A folder or unreadable file hides only its own aliases.
	}
}
