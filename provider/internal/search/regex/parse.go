package regex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxDepth = 250
	end      = -1 // what peek returns after the last character
)

type flags struct{ ignoreCase, multiLine, dotAll, crlf, verbose, unicode bool }

type parser struct {
	text []rune
	at   int
	flags
	depth     int
	names     map[string]span
	objection error
}

func parse(pattern string) (tree *node, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *syntaxError:
			err = failure
		default:
			panic(failure)
		}
	}()
	p := &parser{text: []rune(pattern), unicode: true, multiLine: true, names: map[string]span{}}
	tree = p.alternatives()
	if p.peek() == ')' {
		p.fail("unopened group", p.here())
	}
	return tree, p.objection
}

func (p *parser) peek() rune {
	if p.at >= len(p.text) {
		return end
	}
	return p.text[p.at]
}

func (p *parser) next() rune {
	char := p.peek()
	p.at = min(p.at+1, len(p.text))
	return char
}

// take consumes prefix if it comes next.
func (p *parser) take(prefix string) bool {
	if string(p.text[p.at:min(p.at+len(prefix), len(p.text))]) != prefix {
		return false
	}
	p.at += len(prefix)
	return true
}

func (p *parser) here() span           { return span{p.at, p.at + 1} }
func (p *parser) since(start int) span { return span{start, p.at} }

// skipSpace passes over blanks and comments under the x flag.
func (p *parser) skipSpace() {
	for comment := false; p.verbose && p.peek() != end; p.at++ {
		comment = p.peek() == '#' || comment && p.peek() != '\n'
		if !comment && !unicode.IsSpace(p.peek()) {
			return
		}
	}
}

func (p *parser) descend(where span) {
	if p.depth++; p.depth > maxDepth {
		p.fail(fmt.Sprintf("exceed the maximum number of nested parentheses/brackets (%d)", maxDepth), where)
	}
}

func (p *parser) alternatives() *node {
	parts := []*node{p.sequence()}
	for p.take("|") {
		parts = append(parts, p.sequence())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	// rg makes a class of single characters, and so allows \r|\n.
	var members set
	for _, part := range parts {
		if _, ok := part.set.single(); !ok || part.kind != parts[0].kind {
			return &node{kind: choice, parts: parts}
		}
		members = append(members, part.set...)
	}
	return &node{kind: parts[0].kind, set: union(members)}
}

func (p *parser) sequence() *node {
	var parts []*node
	var last *node // what a repetition would apply to
	for depth := p.depth; ; {
		p.skipSpace()
		switch p.peek() {
		case end, '|', ')':
			if p.depth = depth; len(parts) == 1 {
				return parts[0]
			}
			return &node{parts: parts}
		case '*', '+', '?', '{':
			if last == nil {
				p.fail("repetition operator missing expression", p.here())
			}
			p.descend(p.here())
			last = p.repetition(last)
			parts[len(parts)-1] = last
		default:
			p.depth = depth
			if last = p.atom(); last != nil {
				parts = append(parts, last)
			}
		}
	}
}

// atom returns nil for a group that only sets flags.
func (p *parser) atom() *node {
	switch p.peek() {
	case '(':
		return p.group()
	case '[':
		return p.oneOf(p.class())
	case '.':
		p.at++
		if p.crlf && !p.dotAll {
			return p.oneOf(p.negated(between('\r', '\r')))
		}
		return p.oneOf(p.negated(nil))
	case '^':
		return p.anchor(lineStart, crlfStart)
	case '$':
		return p.anchor(lineEnd, crlfEnd)
	}
	switch item := p.item(); {
	case item.look != nil:
		return &node{kind: assertion, look: *item.look}
	case item.isClass:
		return p.oneOf(item.class)
	case item.char > unicode.MaxASCII && !item.isByte && !p.unicode:
		return &node{kind: character, set: between(item.char, item.char)}
	default:
		return p.oneOf(p.fold(between(item.char, item.char)))
	}
}

func (p *parser) anchor(plain, crlf place) *node {
	p.at++
	if p.crlf && p.multiLine {
		plain = crlf
	}
	return &node{kind: assertion, look: look{place: plain}}
}

func (p *parser) oneOf(members set) *node {
	if p.unicode {
		return &node{kind: character, set: members.intersect(anything)}
	}
	return &node{kind: oneByte, set: members}
}

func (p *parser) negated(members set) set {
	if p.unicode {
		return anything.minus(members)
	}
	return anyByte.minus(members)
}

func (p *parser) fold(members set) set {
	switch {
	case !p.ignoreCase:
		return members
	case p.unicode:
		return members.folded(unicode.MaxRune)
	}
	return members.folded(unicode.MaxASCII)
}

func (p *parser) repetition(of *node) *node {
	n := &node{kind: repeat, parts: []*node{of}, most: unbounded}
	start := p.at
	switch p.next() {
	case '+':
		n.least = 1
	case '?':
		n.most = 1
	case '{':
		n.least, n.most = p.counts(start)
		p.skipSpace()
	}
	// Laziness changes where a match ends, not whether there is one.
	p.take("?")
	switch {
	case n.most != unbounded && n.most < n.least:
		p.fail("invalid repetition count range, the start must be <= the end", p.since(start))
	case n.most == 0:
		return &node{}
	}
	return n
}

func (p *parser) counts(start int) (least, most int) {
	least = p.decimal()
	most = least
	if p.take(",") {
		p.skipSpace()
		if most = unbounded; p.peek() != '}' {
			most = p.decimal()
		}
	}
	if !p.take("}") {
		p.fail("unclosed counted repetition", p.since(start))
	}
	return least, most
}

func (p *parser) decimal() int {
	skipBlanks := func() {
		for p.skipSpace(); unicode.IsSpace(p.peek()); {
			p.at++
		}
	}
	skipBlanks()
	start, digits := p.at, ""
	for '0' <= p.peek() && p.peek() <= '9' {
		digits += string(p.next())
		p.skipSpace()
	}
	number, err := strconv.ParseUint(digits, 10, 32)
	if digits == "" {
		p.fail("repetition quantifier expects a valid decimal", p.since(start))
	} else if err != nil {
		p.fail("decimal literal invalid", p.since(start))
	}
	skipBlanks()
	return int(number)
}

func (p *parser) group() *node {
	open, outer := p.here(), p.flags
	p.at++
	p.skipSpace()
	switch mark := p.here(); {
	case slices.ContainsFunc([]string{"?=", "?!", "?<=", "?<!"}, p.take):
		p.fail("look-around, including look-ahead and look-behind, is not supported"+pcreHint, p.since(open.start))
	case p.take("?P<") || p.take("?<"):
		p.groupName()
	case p.take("?)"):
		p.fail("repetition operator missing expression", mark)
	case p.take("?"):
		if p.setFlags(); p.next() == ')' {
			return nil
		}
	}
	p.descend(open)
	inner := p.alternatives()
	if !p.take(")") {
		p.fail("unclosed group", open)
	}
	p.flags = outer
	p.depth--
	return inner
}

func (p *parser) groupName() {
	start := p.at
	for ; p.peek() != '>'; p.at++ {
		char := p.peek()
		later := p.at > start && (unicode.IsNumber(char) || strings.ContainsRune(".[]", char))
		if char != '_' && !later && !unicode.In(char, alphabetic...) {
			p.fail("invalid capture group character", p.here())
		}
	}
	name := string(p.text[start:p.at])
	if name == "" {
		p.fail("empty capture group name", p.here())
	}
	if first, taken := p.names[name]; taken {
		p.fail("duplicate capture group name", first, p.since(start))
	}
	p.names[name] = p.since(start)
	p.at++
}

func (p *parser) setFlags() {
	var swapGreed bool
	switches := map[rune]*bool{
		'i': &p.ignoreCase, 'm': &p.multiLine, 's': &p.dotAll, 'R': &p.crlf, 'x': &p.verbose, 'u': &p.unicode, 'U': &swapGreed,
	}
	seen := map[rune]span{}
	for on := true; p.peek() != ':' && p.peek() != ')'; p.at++ {
		letter := p.peek()
		switch first, repeated := seen[letter]; {
		case repeated && letter == '-':
			p.fail("flag negation operator repeated", first, p.here())
		case repeated:
			p.fail("duplicate flag", first, p.here())
		case letter == '-':
			on = false
		case switches[letter] == nil:
			p.fail("unrecognized flag", p.here())
		default:
			*switches[letter] = on
		}
		seen[letter] = p.here()
	}
	if p.text[p.at-1] == '-' {
		p.fail("dangling flag negation operator", seen['-'])
	}
}
