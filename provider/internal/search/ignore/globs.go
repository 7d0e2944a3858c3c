package ignore

import (
	"slices"
	"strings"
)

// Globs are the values of --glob. They overrule every ignore file.
type Globs struct{ rules rules }

// ParseGlobs words its errors as rg does.
func ParseGlobs(patterns []string) (Globs, error) {
	var g Globs
	for _, pattern := range patterns {
		if err := g.rules.add(pattern, false); err != nil {
			return Globs{}, err
		}
	}
	return g, nil
}

// selective tells whether a file must match a glob to be searched.
func (g Globs) selective() bool {
	return slices.ContainsFunc(g.rules, func(r rule) bool { return r.verdict == listed })
}

// ListEveryFolder guesses whether a glob such as * lets in all that is hidden or ignored.
func (g Globs) ListEveryFolder() bool { return g.rules.judge(".any", true) == listed }

// Outlines returns patterns for the -path of a "find ." in the searched folder,
// of which every wanted file fits one. Unless that folder is the working one,
// which globs start from, only the file's name can be told.
func (g Globs) Outlines(inWorkingFolder bool) []string {
	var patterns []string
	for _, rule := range g.rules {
		if rule.verdict != listed || rule.foldersOnly {
			continue
		}
		for _, outline := range outlines(rule.tokens) {
			// GNU's find warns of a final slash.
			if outline == "" || strings.HasSuffix(outline, "/") {
				outline += "*"
			}
			if inWorkingFolder {
				patterns = append(patterns, "./"+outline)
			} else {
				patterns = append(patterns, "*"+outline[strings.LastIndexAny(outline, "/*")+1:])
			}
		}
	}
	if len(patterns) == 0 || len(patterns) > maxOutlines {
		return []string{"*"}
	}
	return patterns
}

// ExcludedNames returns the names that globs such as !node_modules exclude at any depth.
func (g Globs) ExcludedNames() []string {
	var names []string
	for _, rule := range g.rules {
		if rule.verdict != excepted || len(rule.tokens) == 0 || !rule.tokens[0].is(leadingFolders) {
			continue
		}
		for _, name := range outlines(rule.tokens[1:]) {
			if name != "" && !strings.ContainsAny(name, "/*") {
				names = append(names, name)
			}
		}
	}
	return names
}
