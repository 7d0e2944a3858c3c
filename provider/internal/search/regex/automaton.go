package regex

import (
	"slices"
	"unicode/utf8"
)

const (
	maxStates = 1 << 20
	accept    = 0 // the state that ends a match
)

// state consumes or asserts what its node says. With no node it forks.
type state struct {
	node       *node
	next, fork int
}

// automaton is a Thompson NFA, run in time linear in the line's length.
type automaton struct {
	states []state
	start  int
	opens  [256]bool // the bytes at which a match may start

	// A character takes up to four bytes, so threads wait for one of the next positions.
	waiting [utf8.UTFMax + 1][]int
	visited []uint64
	step    uint64
}

func newAutomaton(tree *node) *automaton {
	a := &automaton{states: []state{accept: {}}}
	a.start = a.compile(tree, accept)
	a.visited = make([]uint64, len(a.states))
	a.findOpeners()
	return a
}

func (a *automaton) add(s state) int {
	a.states = append(a.states, s)
	return len(a.states) - 1
}

// compile returns the first state of n, whose matches go on at next.
func (a *automaton) compile(n *node, next int) int {
	entry := next
	switch n.kind {
	case sequence:
		for _, part := range slices.Backward(n.parts) {
			entry = a.compile(part, entry)
		}
	case choice:
		entry = a.compile(n.parts[0], next)
		for _, part := range n.parts[1:] {
			entry = a.add(state{next: a.compile(part, next), fork: entry})
		}
	case repeat:
		copies := n.least
		if n.most == unbounded {
			loop := a.add(state{fork: next})
			body := a.compile(n.parts[0], loop)
			a.states[loop].next, entry = body, loop
			if copies > 0 {
				entry, copies = body, copies-1
			}
		}
		for range n.most - n.least {
			entry = a.add(state{next: a.compile(n.parts[0], entry), fork: next})
		}
		for range copies {
			entry = a.compile(n.parts[0], entry)
		}
	default:
		entry = a.add(state{node: n, next: next})
	}
	return entry
}

func (a *automaton) findOpeners() {
	var openers set
	seen := make([]bool, len(a.states))
	for todo := []int{a.start}; len(todo) > 0; todo = todo[1:] {
		switch s := a.states[todo[0]]; {
		case seen[todo[0]]:
		case todo[0] == accept:
			openers = append(openers, anyByte...)
		case s.node == nil:
			todo = append(todo, s.next, s.fork)
		case s.node.consumes():
			openers = append(openers, s.node.firstBytes()...)
		default:
			todo = append(todo, s.next)
		}
		seen[todo[0]] = true
	}
	openers = union(openers)
	for b := range a.opens {
		a.opens[b] = openers.has(rune(b))
	}
}

// firstBytes holds the first byte of each member of a consuming node, and maybe more.
func (n *node) firstBytes() set {
	if n.kind == oneByte {
		return n.set
	}
	first := n.set.intersect(ascii)
	for _, wide := range n.set.minus(ascii) {
		first = append(first, interval{rune(string(wide.low)[0]), rune(string(wide.high)[0])})
	}
	return union(first)
}

// Match tells whether line, which holds no newline, contains a match.
func (a *automaton) Match(line []byte) bool {
	for at := range a.waiting {
		a.waiting[at] = a.waiting[at][:0]
	}
	for at := 0; at <= len(line); at++ {
		threads := &a.waiting[at%len(a.waiting)]
		if at == len(line) || a.opens[line[at]] {
			*threads = append(*threads, a.start)
		}
		if len(*threads) > 0 && a.advance(threads, line, at) {
			return true
		}
	}
	return false
}

// advance moves all threads past one position, and tells whether one accepts.
func (a *automaton) advance(threads *[]int, line []byte, at int) bool {
	a.step++
	char, size := utf8.DecodeRune(line[at:])
	valid := char != utf8.RuneError || size > 1
	wait := func(bytes, next int) {
		later := &a.waiting[(at+bytes)%len(a.waiting)]
		*later = append(*later, next)
	}
	for len(*threads) > 0 {
		id := (*threads)[len(*threads)-1]
		*threads = (*threads)[:len(*threads)-1]
		switch s := a.states[id]; {
		case id == accept:
			return true
		case a.visited[id] == a.step:
		case s.node == nil:
			*threads = append(*threads, s.next, s.fork)
		case s.node.kind == assertion && s.node.look.holds(line, at):
			*threads = append(*threads, s.next)
		case s.node.kind == character && valid && s.node.set.has(char):
			wait(size, s.next)
		case s.node.kind == oneByte && at < len(line) && s.node.set.has(rune(line[at])):
			wait(1, s.next)
		}
		a.visited[id] = a.step
	}
	return false
}
