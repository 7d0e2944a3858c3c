package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// item is a character or an escape: a literal, a class or an assertion.
type item struct {
	span
	char    rune
	isByte  bool // written \xNN
	isClass bool
	class   set
	look    *look
}

var (
	controls      = map[rune]rune{'a': '\a', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	escapedPlaces = map[rune]place{'A': lineStart, 'z': lineEnd, 'B': notBoundary, '<': wordStart, '>': wordEnd}
	namedPlaces   = map[string]place{"start": wordStart, "end": wordEnd, "start-half": noWordBefore, "end-half": noWordAfter}
	hexDigits     = map[rune]int{'x': 2, 'u': 4, 'U': 8}
)

func (p *parser) item() item {
	start := p.at
	it := item{char: p.next()}
	if it.char == '\\' {
		it = p.escape(start)
	}
	it.span = p.since(start)
	return it
}

func (p *parser) escape(start int) item {
	letter := p.next()
	if at, ok := escapedPlaces[letter]; ok {
		return item{look: &look{at, p.unicode}}
	}
	switch {
	case letter == 'b':
		return item{look: &look{p.boundary(start), p.unicode}}
	case controls[letter] != 0:
		return item{char: controls[letter]}
	case hexDigits[letter] != 0:
		p.skipSpace()
		return item{isByte: letter == 'x' && p.peek() != '{', char: p.hexadecimal(hexDigits[letter])}
	case letter == 'p' || letter == 'P':
		return item{isClass: true, class: p.property(start, letter == 'P')}
	case strings.ContainsRune("dswDSW", letter):
		members := perlClass(unicode.ToLower(letter))
		if !p.unicode {
			members = members.intersect(ascii)
		}
		if unicode.IsUpper(letter) {
			members = p.negated(members)
		}
		return item{isClass: true, class: members}
	case '0' <= letter && letter <= '9':
		p.fail("backreferences are not supported"+pcreHint, p.since(start))
	case letter > unicode.MaxASCII || unicode.IsLetter(letter):
		p.fail("unrecognized escape sequence", p.since(start))
	}
	return item{char: letter}
}

// boundary reads what follows \b: a name in braces, but not a count.
func (p *parser) boundary(start int) place {
	brace := p.at
	if !p.take("{") {
		return boundary
	}
	p.skipSpace()
	first, name := p.at, ""
	for p.peek() == '-' || posixClasses["alpha"].has(p.peek()) {
		name += string(p.next())
		p.skipSpace()
	}
	at, known := namedPlaces[name]
	switch {
	case p.peek() == end:
		p.fail(endsEarly, p.since(start))
	case name == "":
		p.at = brace
		return boundary
	case p.peek() != '}':
		p.fail("special word boundary assertion is either unclosed or contains an invalid character", p.since(brace))
	case !known:
		p.fail("unrecognized special word boundary assertion, valid choices are: start, end, start-half or end-half", p.since(first))
	}
	p.at++
	return at
}

func (p *parser) hexadecimal(length int) rune {
	brace := p.at
	braced := p.take("{")
	start, digits := p.at, ""
	for p.skipSpace(); braced && p.peek() != '}' || !braced && len(digits) < length; p.skipSpace() {
		if !posixClasses["xdigit"].has(p.peek()) {
			p.fail("invalid hexadecimal digit", p.here())
		}
		digits += string(p.next())
	}
	where := p.since(start)
	if braced {
		p.at++
	}
	number, err := strconv.ParseInt(digits, 16, 32)
	if digits == "" {
		p.fail("hexadecimal literal empty", p.since(brace))
	} else if err != nil || !utf8.ValidRune(rune(number)) {
		p.fail("hexadecimal literal is not a Unicode scalar value", where)
	}
	return rune(number)
}

// property reads what follows \p or \P.
func (p *parser) property(start int, negated bool) set {
	p.skipSpace()
	var key, name string
	if !p.take("{") {
		if p.peek() == '\\' {
			p.fail("invalid Unicode character class", p.here())
		}
		name = string(p.next())
	} else {
		for p.skipSpace(); !p.take("}"); p.skipSpace() {
			if p.peek() == end {
				p.fail(endsEarly, p.here())
			}
			name += string(p.next())
		}
	}
	// rg 15 reads != as = too.
	for _, operator := range []string{"!=", ":", "="} {
		if before, after, ok := strings.Cut(name, operator); ok && before != "" {
			key, name = before, after
			break
		}
	}
	members, known := property(key, name)
	if !p.unicode {
		p.object("Unicode not allowed here", p.since(start))
	} else if !known {
		p.object("Unicode property not found"+propertyHint, p.since(start))
	}
	if members = p.fold(members); negated {
		return p.negated(members)
	}
	return members
}
