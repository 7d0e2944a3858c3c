package ignore

import (
	"testing"
	"unicode/utf8"
)

// Whatever an ignore file holds, a last line that lets a file in wins, unless rg would stop reading before it.
func FuzzIgnoreFile(f *testing.F) {
	for _, seed := range []string{"", "*\n!*/", "/a/**/b\\ \r\n[!a-z]?", "{a,{b,c}}\n[z-a]\n\\", "\ufeff**/**\n\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if globs, err := ParseGlobs([]string{content}); err == nil {
			globs.Outlines(true)
			globs.Outlines(false)
			globs.ExcludedNames()
		}
		parsed, _ := parseFile("file", content+"\n!kept\n")
		if parsed.judge("a/b", true); utf8.ValidString(content) && parsed.judge("dir/kept", false) != excepted {
			t.Fatal("the last rule did not win")
		}
	})
}
