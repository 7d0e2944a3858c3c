package regex

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxCount is POSIX's least RE_DUP_MAX.
	maxCount = 255

	// maxUnrolled bounds a loosened pattern with its counts written out, as grep will.
	maxUnrolled = 16 << 10

	// Shorter texts, or more of them, select too many files to be worth a pass of their own.
	minLiteral, maxLiterals = 3, 64

	continuation = "[\x80-\xbf]"
)

// loosened is a POSIX extended expression over bytes.
type loosened struct {
	text     string // "" matches only the empty text
	atom     bool   // it can be repeated without parentheses
	unrolled int
}

var wildcard = loosened{text: ".*", unrolled: 2}

func atom(text string) loosened { return loosened{text, true, len(text)} }

// Loosened returns an extended regular expression which, in the C locale,
// matches every line that r does and few others. A first line may still carry
// its UTF-8 byte-order mark.
func (r *Regex) Loosened() string {
	if text := r.tree.loosen(edges{true, true}).text; text != "" {
		return text
	}
	return "^"
}

// edges says which ends of the whole pattern a part touches. Anchors are kept
// only there, since the regex of glibc misses matches with others.
type edges struct{ first, last bool }

func (n *node) loosen(at edges) loosened {
	switch n.kind {
	case sequence:
		return loosenSequence(n.parts, at)
	case choice:
		return loosenChoice(n.parts, at)
	case repeat:
		return n.loosenRepeat()
	case character, oneByte:
		return n.loosenSet()
	}
	switch {
	case n.look.place == lineStart && at.first:
		return loosened{text: "^(\xef\xbb\xbf)?", unrolled: 8}
	case n.look.place == lineEnd && at.last:
		return loosened{text: "$", unrolled: 1}
	}
	return loosened{}
}

func loosenSequence(parts []*node, at edges) loosened {
	var whole loosened
	for index, part := range parts {
		next := part.loosen(edges{at.first && index == 0, at.last && index == len(parts)-1})
		if whole.unrolled += next.unrolled; whole.unrolled > maxUnrolled {
			return loosened{text: whole.text + wildcard.text, unrolled: whole.unrolled - next.unrolled}
		}
		whole.text += next.text
	}
	return whole
}

func loosenChoice(parts []*node, at edges) loosened {
	var texts []string
	optional, unrolled := "", 0
	for _, part := range parts {
		// POSIX has no empty alternative.
		if next := part.loosen(at); next.text == "" {
			optional = "?"
		} else {
			texts, unrolled = append(texts, next.text), unrolled+next.unrolled+3
		}
	}
	if len(texts) == 0 {
		return loosened{}
	}
	if unrolled > maxUnrolled {
		return wildcard
	}
	return loosened{"(" + strings.Join(texts, "|") + ")" + optional, optional == "", unrolled}
}

// loosenRepeat keeps only small upper bounds: others make grep's automaton explode.
func (n *node) loosenRepeat() loosened {
	part := n.parts[0]
	body := part.loosen(edges{})
	if body.text == "" {
		return body
	}
	exact := n.most != unbounded && n.most <= 4
	if part.kind == character && !exact && len(part.set.minus(ascii)) > 0 {
		body = atom(bracket(union(part.firstBytes(), between(0x80, 0xbf))))
	}
	if !body.atom {
		body.text = "(" + body.text + ")"
	}
	least := min(n.least, maxCount, maxUnrolled/2/body.unrolled)
	count := fmt.Sprintf("{%d,}", least)
	switch {
	case exact && n.most*body.unrolled < maxUnrolled:
		count, least = fmt.Sprintf("{%d,%d}", least, n.most), n.most
	case least == 0:
		count = "*"
	case least == 1:
		count = "+"
	}
	return loosened{text: body.text + count, unrolled: max(least, 1)*body.unrolled + len(count) + 2}
}

func (n *node) loosenSet() loosened {
	wide := n.set.minus(ascii)
	if n.kind == oneByte || len(wide) == 0 {
		return atom(bracket(n.set))
	}
	var texts []string
	if narrow := n.set.intersect(ascii).minus(newline); len(narrow) > 0 {
		texts = append(texts, bracket(narrow))
	}
	if len(wide) > 4 || slices.ContainsFunc(wide, func(i interval) bool { return i.high > i.low+1 }) {
		texts = append(texts, bracket(n.firstBytes().minus(ascii))+continuation+"+")
	} else {
		for _, few := range wide {
			for char := few.low; char <= few.high; char++ {
				texts = append(texts, string(char))
			}
		}
	}
	return atom("(" + strings.Join(texts, "|") + ")")
}

// bracket matches one of some bytes. No argument can hold a NUL, nor a pattern
// a newline, so a set with NUL is written by what it lacks.
func bracket(members set) string {
	members = members.minus(newline)
	if only, ok := members.single(); ok && only != 0 {
		if strings.ContainsRune(`\.[()*+?{|^$`, only) {
			return `\` + string(only)
		}
		return string([]byte{byte(only)})
	}
	if len(members) == 0 {
		return "\xfe" // Nothing matches, so any rare byte will do.
	}
	open := "["
	if members.has(0) {
		open, members = "[^", anyByte.minus(union(members, newline))
	}
	if len(members) == 0 {
		return "."
	}
	// These are plain only in their places: first, not first, not before a colon, last.
	ifHas := func(char rune) string {
		if members.has(char) {
			return string(char)
		}
		return ""
	}
	text := []byte(ifHas(']'))
	for _, run := range members.minus(between(']', '^', '[', '[', '-', '-')) {
		if text = append(text, byte(run.low)); run.high > run.low {
			text = append(text, '-', byte(run.high))
		}
	}
	list := string(text) + ifHas('[') + ifHas('^') + ifHas('-')
	if list == "^-" {
		list = "-^"
	}
	return open + list + "]"
}

// Literals returns texts of which every matching line holds one, or nil if
// there are none that help. grep finds those faster than an expression.
func (r *Regex) Literals() []string {
	texts := r.tree.literals()
	if shortest(texts) < minLiteral || len(texts) > maxLiterals {
		return nil
	}
	for at, text := range texts {
		texts[at] = fromRareByte(text)
	}
	return texts
}

// commonBytes are the most frequent in source code, the commonest last.
const commonBytes = "bg=h/_)(.x,mfdupl0coasinrte\t "

// fromRareByte drops up to half of a long text. Given several texts, GNU's grep
// stops at every first byte: a space there makes it three times as slow.
func fromRareByte(text string) string {
	best := 0
	for at := 1; at <= min(len(text)/2, len(text)-2*minLiteral); at++ {
		if strings.IndexByte(commonBytes, text[at]) < strings.IndexByte(commonBytes, text[best]) {
			best = at
		}
	}
	return text[best:]
}

func (n *node) literals() []string {
	var best []string
	consider := func(texts []string) {
		if shortest(texts) > shortest(best) {
			best = texts
		}
	}
	switch n.kind {
	case sequence:
		var run []byte
		for _, part := range n.parts {
			if char, ok := part.set.single(); ok && part.kind == character && len(run) < maxCount {
				run = utf8.AppendRune(run, char)
				consider([]string{string(run)})
			} else if part.kind != assertion {
				run = nil
				consider(part.literals())
			}
		}
	case choice:
		for _, part := range n.parts {
			texts := part.literals()
			if texts == nil {
				return nil
			}
			best = append(best, texts...)
		}
	case repeat:
		if n.least > 0 {
			return n.parts[0].literals()
		}
	}
	return best
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
