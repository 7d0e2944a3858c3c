package regex

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

type interval struct{ low, high rune }

// set holds characters or bytes, as sorted intervals that do not touch.
type set []interval

// between makes a set from pairs of bounds.
func between(bounds ...rune) set {
	var s set
	for pair := range slices.Chunk(bounds, 2) {
		s = append(s, interval{pair[0], pair[1]})
	}
	return union(s)
}

func fromTables(tables ...*unicode.RangeTable) set {
	var s set
	add := func(low, high, stride rune) {
		if stride == 1 {
			s = append(s, interval{low, high})
			return
		}
		for char := low; char <= high; char += stride {
			s = append(s, interval{char, char})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(s)
}

func union(sets ...set) set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	var merged set
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) complement() set {
	var gaps set
	var from rune
	for _, taken := range s {
		if from < taken.low {
			gaps = append(gaps, interval{from, taken.low - 1})
		}
		from = taken.high + 1
	}
	if from <= unicode.MaxRune {
		gaps = append(gaps, interval{from, unicode.MaxRune})
	}
	return gaps
}

func (s set) minus(other set) set     { return union(s.complement(), other).complement() }
func (s set) intersect(other set) set { return s.minus(other.complement()) }

func (s set) has(char rune) bool {
	at, _ := slices.BinarySearchFunc(s, char, func(i interval, char rune) int { return cmp.Compare(i.high, char) })
	return at < len(s) && s[at].low <= char
}

func (s set) single() (rune, bool) {
	if len(s) != 1 || s[0].low != s[0].high {
		return 0, false
	}
	return s[0].low, true
}

// cased lists every character that has another case.
var cased = sync.OnceValue(func() []rune {
	var chars []rune
	for _, letters := range fromTables(unicode.Lu, unicode.Ll, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase) {
		for char := letters.low; char <= letters.high; char++ {
			if unicode.SimpleFold(char) != char {
				chars = append(chars, char)
			}
		}
	}
	return chars
})

// folded adds the other cases of each member, where both are at most limit.
func (s set) folded(limit rune) set {
	var others set
	for _, char := range cased() {
		if char > limit || !s.has(char) {
			continue
		}
		for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
			if other <= limit {
				others = append(others, interval{other, other})
			}
		}
	}
	return union(s, others)
}
