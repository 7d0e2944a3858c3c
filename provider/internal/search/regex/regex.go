// Package regex matches lines as ripgrep's default engine does, and loosens a
// pattern into one that any POSIX grep can narrow a search with.
//
// Go's regexp would give other answers: its \b, \w and \d know only ASCII, its
// dot matches invalid UTF-8, and it has no set operations and no byte mode.
package regex

import (
	"errors"
	"slices"
)

// The texts are rg's, because the model reads them.
//
//nolint:revive,staticcheck // So they end in a full stop.
var (
	errNewline = errors.New(`the literal "\n" is not allowed in a regex

Consider enabling multiline mode with the --multiline flag (or -U for short).
When multiline mode is enabled, new line characters can be matched.`)
	errNUL = errors.New(`pattern contains "\0" but it is impossible to match

Consider enabling text mode with the --text flag (or -a for short). Otherwise,
binary detection is enabled and matching a NUL byte is impossible.`)
	errTooBig = errors.New("compiled regex exceeds size limit of 104857600")
)

// Regex is a compiled pattern. It is not safe for concurrent use.
type Regex struct {
	tree *node
	*automaton
}

// Compile parses a pattern. Its errors are worded as rg's.
func Compile(pattern string) (*Regex, error) {
	// rg wraps it so, which shows in its errors.
	tree, err := parse("(?:" + pattern + ")")
	switch {
	case err != nil:
		return nil, err
	case tree.demands(0):
		return nil, errNUL
	case tree.demands('\n'):
		return nil, errNewline
	case tree.size() > maxStates:
		return nil, errTooBig
	}
	return &Regex{tree, newAutomaton(tree)}, nil
}

type kind int

const (
	sequence  kind = iota // of parts; with none, it matches the empty text
	choice                // among parts
	repeat                // parts[0], from least to most times
	character             // one of set
	oneByte               // one of set, with Unicode turned off
	assertion             // look
)

const unbounded = -1

type node struct {
	kind        kind
	parts       []*node
	least, most int
	set         set
	look        look
}

func (n *node) consumes() bool { return n.kind == character || n.kind == oneByte }

// demands tells whether some part of the pattern matches char and nothing else.
func (n *node) demands(char rune) bool {
	if only, ok := n.set.single(); ok {
		return only == char
	}
	return slices.ContainsFunc(n.parts, func(part *node) bool { return part.demands(char) })
}

// size is about the number of states that n needs, up to just over maxStates.
func (n *node) size() int {
	size := 1
	for _, part := range n.parts {
		size += part.size()
	}
	if n.kind == repeat {
		size *= min(max(n.least, n.most, 1), maxStates)
	}
	return min(size, maxStates+1)
}
