// Package printable makes text from a machine or a file safe for a terminal,
// where control characters could move the cursor or forge a prompt.
package printable

import (
	"strings"
	"unicode"
)

// Text drops control characters other than newline and tab.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// Line is Text on one line, with each run of white space as one space.
func Line(text string) string {
	return strings.Join(strings.Fields(Text(text)), " ")
}
