package regex

import "unicode/utf8"

// place is where an assertion holds.
type place int

const (
	lineStart place = iota
	lineEnd
	crlfStart
	crlfEnd
	boundary
	notBoundary
	wordStart
	wordEnd
	noWordBefore
	noWordAfter
)

type look struct {
	place   place
	unicode bool
}

func (l look) holds(line []byte, at int) bool {
	switch l.place {
	case lineStart:
		return at == 0
	case lineEnd:
		return at == len(line)
	case crlfStart:
		return at == 0 || line[at-1] == '\r' && at < len(line)
	case crlfEnd:
		return at < len(line) && line[at] == '\r' || at == len(line) && (at == 0 || line[at-1] != '\r')
	}
	wordBefore, validBefore := l.classify(utf8.DecodeLastRune(line[:at]))
	wordAfter, validAfter := l.classify(utf8.DecodeRune(line[at:]))
	switch l.place {
	case boundary:
		return wordBefore != wordAfter
	case notBoundary:
		return wordBefore == wordAfter && validBefore && validAfter
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	case noWordBefore:
		return !wordBefore && validBefore
	}
	return !wordAfter && validAfter
}

// classify judges a neighbour. Validity keeps an assertion from splitting a character.
func (l look) classify(char rune, size int) (word, valid bool) {
	if !l.unicode {
		return char < utf8.RuneSelf && wordCharacters().has(char), true
	}
	return wordCharacters().has(char), char != utf8.RuneError || size != 1
}
