package regex

import (
	"slices"
	"strings"
	"testing"
)

// Whatever the pattern, the literals that narrow a search lose no line that it matches.
func FuzzCompile(f *testing.F) {
	for pattern, line := range map[string]string{
		"": "", `a(b|cd)+e`: "acde", `(?i)né\b`: "NÉ", `[[:alpha:]&&[^a]]{2,}\p{Greek}`: "bcα", `(?x) a \x20 # c`: "a ", `(?-u:\xff)x`: "\xffx", `(a{9}){9`: "",
	} {
		f.Add(pattern, line)
	}
	f.Fuzz(func(t *testing.T, pattern, line string) {
		compiled, err := Compile(pattern)
		if err != nil || strings.Contains(line, "\n") {
			return
		}
		compiled.Loosened()
		literals := compiled.Literals()
		if compiled.Match([]byte(line)) && len(literals) > 0 && !slices.ContainsFunc(literals, func(literal string) bool { return strings.Contains(line, literal) }) {
			t.Fatalf("the line matches, and holds none of %q", literals)
		}
	})
}
