package ignore

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// verdict is what rules say of a path.
type verdict int

const (
	silent verdict = iota
	listed
	excepted // by a line that starts with !
)

type rule struct {
	*glob
	verdict     verdict
	foldersOnly bool
}

// rules are the lines of one ignore file, or the globs of a search. The last match wins.
type rules []rule

func (r rules) judge(path string, isFolder bool) verdict {
	for _, rule := range slices.Backward(r) {
		if (isFolder || !rule.foldersOnly) && rule.matches(path) {
			return rule.verdict
		}
	}
	return silent
}

func (r *rules) add(line string, lenient bool) error {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	if line == "" || line[0] == '#' {
		return nil
	}
	next := rule{verdict: listed}
	pattern, negated := strings.CutPrefix(line, "!")
	if negated {
		next.verdict = excepted
	}
	pattern, anchored := strings.CutPrefix(pattern, "/")
	if pattern, next.foldersOnly = strings.CutSuffix(pattern, "/"); next.foldersOnly {
		pattern = strings.TrimSuffix(pattern, `\`)
	}
	if !anchored && !strings.Contains(pattern, "/") && pattern != "**" {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	var err error
	if next.glob, err = compileGlob(pattern, lenient); err != nil {
		return fmt.Errorf("error parsing glob '%s': %w", line, err)
	}
	*r = append(*r, next)
	return nil
}

// parseFile keeps the good lines. Like rg, it stops at one that is not UTF-8.
func parseFile(name, content string) (parsed rules, faults []string) {
	number := 0
	for line := range strings.Lines(strings.TrimLeft(content, "\ufeff")) {
		if number++; !utf8.ValidString(line) {
			break
		}
		if err := parsed.add(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), true); err != nil {
			faults = append(faults, fmt.Sprintf("%s: line %d: %v", name, number, err))
		}
	}
	return parsed, faults
}
