//go:build linux

package search

import (
	"strings"
	"testing"
)

var textPieces = []string{
	"a", "b", "ab", "abc", "A", "k", "K", "\u212a", "s", "ſ", "ß", "é", "É", "e\u0301", "σ", "ς", "Σ", "世", "界", "😀", "1", "٣", "_",
	" ", " ", "\t", "\u00a0", "\r", "-", ".", "^", "$", "]", "[", "\\", ":", "{", "}", "(", "|", "*", "\xe9", "\xff", "\xe4\xb8", "\x01", "\x7f", "\ufffd",
}

var (
	patternAtoms = strings.Fields(`a b ab abc A k s ß é σ 世 😀 1 _ - : ] } . . \. \^ \$ \[ \\ \{ \( \| \* \- \t \r \x20 \xe9 \xff \x{4e16} \u00e9
		\x01 \x7f \w \W \d \D \s \S \pL \PL \p{Lu} \P{Ll} \p{Han} \p{Greek} \p{sc=Greek} \p{gc:Nd} \p{Alphabetic} \p{white_space} \p{Letter}
		\p{gc!=L} \p{Any} ^ $ \A \z \b \b \B \< \> \b{start} \b{end} \b{start-half} \b{end-half} (?i) (?-u) (?x) (?s) (?R) (?-m) (?-i)`)
	classPieces = strings.Fields(`a b k s a-c A-Z é α-ω 世 \w \W \d \s \pL \P{Lu} [:alpha:] [:^lower:] [:punct:] [^a] [a-k] && -- ~~ - ^ \] \[ \\ : . \n \x00-\x20 \x80-\xff`)
	typos       = strings.Fields(`( ) [ ] { } {2 {,2} {2,1} * ? | \ \q \1 \Z (?= (?<! (? (?z) (?ii) (?i-) (?P< (?P<n> (?<n> \p \p{ \x \x{ \x{d800} \b{ \b{x} \n \x00 # a -`)
)

func (d dice) pattern(depth int) string {
	var pattern string
	for range 1 + d.IntN(3) {
		switch roll := d.IntN(10); {
		case roll < 2 && depth > 0:
			pattern += d.pick("(", "(?:", "(?i:", "(?-u:", "(?i-u:", "(?x: ") + d.pattern(depth-1) + ")"
		case roll < 4:
			pattern += d.pick("[", "[", "[^", "[]") + d.some(3, classPieces...) + "]"
		default:
			pattern += d.pick(patternAtoms...)
		}
		if d.oneIn(4) {
			pattern += d.pick("*", "+", "?", "+?", "{2}", "{0}", "{1,2}", "{2,}", "{0,7}", "{ 2, 5 }")
		}
	}
	if d.oneIn(5) {
		pattern += "|" + d.pattern(depth-1)
	}
	return pattern
}

func TestGeneratedPatternsMatchAsInRipgrep(t *testing.T) {
	for name, on := range userlands(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, d := newBench(t, on), newDice(len(name))
			text := "\ufeff"
			for range 150 {
				text += d.some(6, textPieces...) + d.pick("\n", "\n", "\n", "\n", "\r\n", "\n\n")
			}
			b.write("text", text+"last")
			codes := map[int]int{}
			for range 150 * *scale {
				pattern := d.pattern(2)
				if d.oneIn(6) {
					pattern = d.some(2, typos...) + d.pick("", pattern) + d.some(2, typos...)
				}
				codes[b.same(grep(pattern)...).Code]++
			}
			if codes[found] < 50 || codes[foundNothing] == 0 || codes[failed] == 0 {
				t.Errorf("the patterns are one-sided: exit codes %v", codes)
			}
		})
	}
}

func TestBadPatternsAreRefusedInRipgrepsWords(t *testing.T) {
	t.Parallel()
	b := newBench(t, systemUserland)
	b.write("text", "a\n")
	for _, pattern := range append(strings.Fields(`(a a) [a a{ a{,2} a{2,1} *a a(?=b) (?<!a) \1 \q \p{Foo} (?z) [z-a] a\ [\d-z] \xZZ (?P<a (?i
		\b{x} (?-u:[é]) (?-u:\pL) [\b] \x{d800} \x{} (?ii) (?i-) (?) (?P<a>)(?P<a>) a{1 a{99999}{9999} a{99999999999} (?i)* a\nb \x00 (.|\n)*`),
		"two\nlines(", "(?x)a #comment") {
		if b.same(grep(pattern)...).Code != failed || b.trips != 0 {
			t.Errorf("%q was not refused at once", pattern)
		}
	}
}

func TestAPropertyThatOnlyRipgrepKnowsIsAnError(t *testing.T) {
	t.Parallel()
	b := newBench(t, systemUserland)
	b.write("text", "😀\n")
	for _, pattern := range []string{`\p{Emoji}`, `\p{Grek}`, `\p{scx=Greek}`, `\p{Age:6.0}`} {
		if got := b.emulate(grep(pattern)...); got.Code != failed {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}

func TestLargePatternsAreLoosenedToFit(t *testing.T) {
	t.Parallel()
	b := newBench(t, systemUserland)
	long := strings.Repeat("abcdefghij", 3000)
	b.write("text", long+"\n"+strings.Repeat("é", 400)+"\nshort\n")
	for _, pattern := range []string{long, `^.{400}$`, `(\w{20}){20}`, `a.{0,200}j`, strings.Repeat("absent|", 4000) + "short"} {
		if b.same(grep(pattern)...).Code != found {
			t.Errorf("%.40s found nothing", pattern)
		}
	}
}
