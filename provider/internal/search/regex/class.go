package regex

import (
	"regexp"
	"unicode"
)

var setOperators = map[string]func(a, b set) set{
	"&&": set.intersect,
	"--": set.minus,
	"~~": func(a, b set) set { return union(a.minus(b), b.minus(a)) },
}

// class reads [...]. Its operators bind alike, from the left, and less tightly than a list.
func (p *parser) class() set {
	start := p.at
	p.descend(p.here())
	accept := func(prefix string) bool {
		p.skipSpace()
		return p.take(prefix)
	}
	p.at++
	negated := accept("^")
	var members set
	for accept("-") {
		members = between('-', '-')
	}
	if members == nil && accept("]") {
		members = between(']', ']')
	}
	open := p.since(start)

	members = p.fold(union(members, p.members(open)))
	for !p.take("]") {
		operator := setOperators[string([]rune{p.next(), p.next()})]
		members = operator(members, p.fold(p.members(open)))
	}
	if p.depth--; negated {
		return p.negated(members)
	}
	return members
}

// members reads up to an operator or the closing bracket.
func (p *parser) members(open span) set {
	var members set
	for {
		p.skipSpace()
		switch ahead := string(p.text[p.at:min(p.at+2, len(p.text))]); {
		case p.peek() == end:
			p.fail("unclosed character class", open)
		case p.peek() == ']' || setOperators[ahead] != nil:
			return union(members)
		case p.peek() == '[':
			members = append(members, p.innerClass()...)
		default:
			members = append(members, p.member(open)...)
		}
	}
}

var posixClass = regexp.MustCompile(`^\[:(\^?)([a-z]+):\]`)

func (p *parser) innerClass() set {
	match := posixClass.FindStringSubmatch(string(p.text[p.at:min(p.at+len("[:^xdigit:]"), len(p.text))]))
	if match == nil || posixClasses[match[2]] == nil {
		return p.class()
	}
	p.at += len(match[0])
	members := p.fold(posixClasses[match[2]])
	if match[1] != "" {
		return p.negated(members)
	}
	return members
}

// member reads an item or a range.
func (p *parser) member(open span) set {
	low := p.item()
	p.skipSpace()
	if p.peek() == end {
		p.fail("unclosed character class", open)
	}
	dash := p.at
	isRange := p.take("-")
	if p.skipSpace(); !isRange || p.peek() == ']' || p.peek() == '-' {
		p.at = dash
		if low.look != nil {
			p.fail("invalid escape sequence found in character class", low.span)
		}
		if low.isClass {
			return low.class
		}
		return between(p.bound(low), low.char)
	}
	if p.peek() == end {
		p.fail("unclosed character class", open)
	}
	high := p.item()
	if p.bound(low) > p.bound(high) {
		p.fail("invalid character class range, the start must be <= the end", span{low.start, high.end})
	}
	return between(low.char, high.char)
}

func (p *parser) bound(it item) rune {
	if it.isClass || it.look != nil {
		p.fail("invalid range boundary, must be a literal", it.span)
	}
	if !p.unicode && it.char > unicode.MaxASCII && !it.isByte {
		p.object("Unicode not allowed here", it.span)
	}
	return it.char
}
