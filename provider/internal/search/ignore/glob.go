package ignore

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The texts are rg's, because the model reads them.
var (
	errUnclosedClass  = errors.New("unclosed character class; missing ']'")
	errUnopenedChoice = errors.New("unopened alternate group; missing '{' (maybe escape '}' with '[}]'?)")
	errUnclosedChoice = errors.New("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
	errDanglingEscape = errors.New(`dangling '\'`)
)

// token is a piece of a glob.
type token struct {
	expression string    // over bytes, each read as a Latin-1 character
	literal    string    // set if it matches only that
	choices    [][]token // set for {a,b}
}

var (
	anyByte        = token{expression: `[^/]`}
	anyName        = token{expression: `[^/]*`}
	leadingFolders = token{expression: `(?:/?|.*/)`}
	innerFolders   = token{expression: `(?:/|/.*/)`}
	allBelow       = token{expression: `/.*`}
)

func (t token) is(other token) bool { return t.expression == other.expression }

// glob matches whole paths, byte by byte as rg does.
type glob struct {
	tokens []token
	regexp *regexp.Regexp
	needle string // in every match; it spares most paths the regexp
}

// compileGlob reads an unclosed [ as itself if lenient, as git does.
func compileGlob(pattern string, lenient bool) (*glob, error) {
	p := globParser{text: []rune(pattern), lenient: lenient}
	tokens, err := p.branch(false)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 1 && tokens[0].is(leadingFolders) {
		tokens = []token{{expression: ".*"}}
	}
	g := &glob{tokens: tokens}
	run := ""
	for _, t := range tokens {
		if run += t.literal; t.literal == "" {
			run = ""
		} else if len(run) > len(g.needle) {
			g.needle = run
		}
	}
	g.regexp, err = regexp.Compile("(?s)^" + expressionOf(tokens) + "$")
	return g, err
}

func (g *glob) matches(path string) bool {
	if !strings.Contains(path, g.needle) {
		return false
	}
	if strings.ContainsFunc(path, func(char rune) bool { return char >= utf8.RuneSelf }) {
		latin1 := make([]rune, len(path))
		for at := range len(path) {
			latin1[at] = rune(path[at])
		}
		path = string(latin1)
	}
	return g.regexp.MatchString(path)
}

func expressionOf(tokens []token) string {
	var whole strings.Builder
	for _, t := range tokens {
		whole.WriteString(t.expression)
	}
	return whole.String()
}

func escaped(char rune) string {
	var text strings.Builder
	for _, b := range []byte(string(char)) {
		fmt.Fprintf(&text, `\x%02x`, b)
	}
	return text.String()
}

func literal(char rune) token { return token{expression: escaped(char), literal: string(char)} }

type globParser struct {
	text      []rune
	at        int
	lenient   bool
	noClasses bool
}

// before tells whether one of chars comes next.
func (p *globParser) before(chars string) bool {
	return p.at < len(p.text) && strings.ContainsRune(chars, p.text[p.at])
}

func (p *globParser) take(chars string) bool {
	found := p.before(chars)
	if found {
		p.at++
	}
	return found
}

// branch reads to the end of the glob or, in braces, of one choice.
func (p *globParser) branch(inBraces bool) (tokens []token, err error) {
	for p.at < len(p.text) && (!inBraces || !p.before(",}")) {
		char := p.text[p.at]
		p.at++
		next := literal(char)
		switch {
		case char == '*' && p.take("*"):
			tokens = p.doubleStar(tokens, inBraces)
			continue
		case char == '*':
			next = anyName
		case char == '?':
			next = anyByte
		case char == '[' && !p.noClasses:
			next, err = p.class()
		case char == '{':
			next, err = p.choice()
		case char == '}':
			err = errUnopenedChoice
		case char == '\\' && p.at == len(p.text):
			err = errDanglingEscape
		case char == '\\':
			next = literal(p.text[p.at])
			p.at++
		}
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
	}
	return tokens, nil
}

// doubleStar crosses folders only as a whole component.
func (p *globParser) doubleStar(tokens []token, inBraces bool) []token {
	atEnd := p.at == len(p.text)
	if len(tokens) == 0 {
		if atEnd || p.take("/") {
			return []token{leadingFolders}
		}
		return []token{anyName}
	}
	last, next := len(tokens)-1, allBelow
	switch {
	case p.text[p.at-3] != '/':
		return append(tokens, anyName)
	case atEnd || inBraces && p.before(",}"):
	case p.take("/"):
		next = innerFolders
	default:
		return append(tokens, anyName)
	}
	if !tokens[last].is(leadingFolders) && !tokens[last].is(allBelow) {
		tokens[last] = next
	}
	return tokens
}

func (p *globParser) choice() (token, error) {
	var whole token
	var expressions []string
	for closed := false; !closed; closed = !p.take(",") {
		tokens, err := p.branch(true)
		if err != nil {
			return token{}, err
		}
		// rg drops an empty choice: a{,b} does not match a.
		if expression := expressionOf(tokens); expression != "" {
			whole.choices, expressions = append(whole.choices, tokens), append(expressions, expression)
		}
	}
	if !p.take("}") {
		return token{}, errUnclosedChoice
	}
	if len(expressions) > 0 {
		whole.expression = "(?:" + strings.Join(expressions, "|") + ")"
	}
	return whole, nil
}

func (p *globParser) class() (token, error) {
	start, expression := p.at, "["
	if p.take("!^") {
		expression = "[^"
	}
	var ranges [][2]rune
	for inRange := false; p.at < len(p.text); {
		char, last := p.text[p.at], len(ranges)-1
		p.at++
		switch {
		case char == ']' && last >= 0:
			if inRange {
				ranges = append(ranges, [2]rune{'-', '-'})
			}
			for _, bounds := range ranges {
				if expression += escaped(bounds[0]); bounds[1] != bounds[0] {
					expression += "-" + escaped(bounds[1])
				}
			}
			return token{expression: expression + "]"}, nil
		case inRange && char < ranges[last][0]:
			return token{}, fmt.Errorf("invalid range; '%c' > '%c'", ranges[last][0], char)
		case inRange:
			ranges[last][1], inRange = char, false
		case char == '-' && last >= 0:
			inRange = true
		default:
			ranges = append(ranges, [2]rune{char, char})
		}
	}
	if !p.lenient {
		return token{}, errUnclosedClass
	}
	p.at, p.noClasses = start, true
	return literal('['), nil
}

const maxOutlines = 32

// outlines returns patterns for find's -path, of which every match fits one.
// They hold only plain characters and stars, which all finds read alike.
func outlines(tokens []token) []string {
	patterns := []string{""}
	for _, t := range tokens {
		endings := []string{"*"}
		if plain(t.literal) {
			endings = []string{t.literal}
		} else if t.choices != nil {
			var all []string
			for _, choice := range t.choices {
				all = append(all, outlines(choice)...)
			}
			if len(all)*len(patterns) <= maxOutlines {
				endings = all
			}
		}
		var longer []string
		for _, pattern := range patterns {
			for _, ending := range endings {
				longer = append(longer, strings.ReplaceAll(pattern+ending, "**", "*"))
			}
		}
		patterns = slices.Compact(longer)
	}
	return patterns
}

func plain(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(char rune) bool {
		return char < ' ' || char > '~' || strings.ContainsRune(`*?[]\`, char)
	})
}
