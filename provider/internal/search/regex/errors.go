package regex

import (
	"fmt"
	"slices"
	"strings"
)

const (
	pcreHint = "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around."

	// rg knows more properties than we do, so we must not claim that there is none such.
	propertyHint = "\n\nWithout ripgrep on the machine, only general categories, scripts by their full names\n" +
		"and the common binary properties are known: name the characters by their range."

	endsEarly = "incomplete escape sequence, reached end of pattern prematurely"
)

// span counts characters from the pattern's start.
type span struct{ start, end int }

// syntaxError shows the pattern with its faulty parts underlined.
type syntaxError struct {
	pattern []rune
	spans   []span
	message string
}

func (e *syntaxError) Error() string {
	lines := strings.Split(string(e.pattern), "\n")
	var shown strings.Builder
	start := 0
	for number, line := range lines {
		margin := "    "
		if len(lines) > 1 {
			margin = fmt.Sprintf("%*d: ", len(fmt.Sprint(len(lines))), number+1)
		}
		shown.WriteString(margin + line + "\n")
		marks := slices.Repeat([]byte{' '}, len([]rune(line))+1)
		for at := range marks {
			if slices.ContainsFunc(e.spans, func(s span) bool { return s.start <= start+at && start+at < max(s.end, s.start+1) }) {
				marks[at] = '^'
			}
		}
		if underline := strings.TrimRight(string(marks), " "); underline != "" {
			shown.WriteString(strings.Repeat(" ", len(margin)) + underline + "\n")
		}
		start += len(marks)
	}
	rule := ""
	if len(lines) > 1 {
		rule = strings.Repeat("~", 79) + "\n"
	}
	return "regex parse error:\n" + rule + shown.String() + rule + "error: " + e.message
}

// fail abandons the parse, as Go's own parsers do; parse recovers.
func (p *parser) fail(message string, spans ...span) {
	panic(&syntaxError{p.text, spans, message})
}

// object notes a fault of meaning, which is told only if the syntax is sound.
func (p *parser) object(message string, where span) {
	if p.objection == nil {
		p.objection = &syntaxError{p.text, []span{where}, message}
	}
}
