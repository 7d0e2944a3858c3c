package complete

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Candidate is a path to offer.
type Candidate struct {
	Path   string
	Folder bool
}

// entry has ready what each keystroke needs. DSH measures and compares text in UTF-16 units.
type entry struct {
	path, lower string
	units       int32
	folder      bool
	hidden      bool // it or a folder above it starts with a dot
}

func entryOf(path string) entry {
	return entry{path: path, lower: lowerCase(path), units: int32(unitsOf(path)), hidden: strings.HasPrefix(path, ".") || strings.Contains(path, "/.")}
}

func (e *entry) ascii() bool { return int(e.units) == len(e.path) }

func unitsOf(text string) (units int) {
	for _, char := range text {
		units += utf16.RuneLen(char)
	}
	return units
}

// lowerCase is JavaScript's, which knows of final sigma and of the dotted capital I.
func lowerCase(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

type scored struct {
	*entry
	score int
}

// Best returns up to limit candidates, in DSH's order.
func (l *Listing) Best(q Query, limit int) []Candidate {
	needle, showsHidden := lowerCase(q.fragment), strings.HasPrefix(q.fragment, ".")
	order := func(a, b scored) int {
		if difference := cmp.Or(b.score-a.score, a.kind()-b.kind()); difference != 0 {
			return difference
		}
		if needle != "" && a.units != b.units {
			return int(a.units - b.units)
		}
		if a.ascii() || b.ascii() {
			return strings.Compare(a.path, b.path)
		}
		return slices.Compare(utf16.Encode([]rune(a.path)), utf16.Encode([]rune(b.path)))
	}

	var best []scored
	for at := range l.entries {
		e := &l.entries[at]
		if q.InFolder {
			e = e.asOfferedIn(q)
		}
		if e == nil || e.hidden && !showsHidden {
			continue
		}
		score, matches := e.score(needle)
		found := scored{e, score}
		if !matches || len(best) == limit && order(found, best[limit-1]) > 0 {
			continue
		}
		place, _ := slices.BinarySearchFunc(best, found, order)
		best = slices.Insert(best, place, found)
		best = best[:min(len(best), limit)]
	}
	candidates := make([]Candidate, len(best))
	for at, found := range best {
		candidates[at] = Candidate{found.path, found.folder}
	}
	return candidates
}

// asOfferedIn is nil for an entry of another folder.
func (e *entry) asOfferedIn(q Query) *entry {
	name, below := strings.CutPrefix(e.path, q.folder)
	if !below || strings.Contains(name, "/") {
		return nil
	}
	offered := *e
	if q.typedFolder != q.folder {
		offered = entryOf(q.typedFolder + name)
	}
	offered.folder, offered.hidden = e.folder, strings.HasPrefix(name, ".")
	return &offered
}

func (e *entry) kind() int {
	if e.folder {
		return 0
	}
	return 1
}

// DSH's scores, from the closest match to the loosest.
const (
	wholeName   = 1000
	startOfName = 900
	partOfName  = 700
	partOfPath  = 500
	scattered   = 300 // and up to mostForGaps more, the closer the letters stand
	mostForGaps = 100
	forFolder   = 25
)

func (e *entry) score(needle string) (score int, matches bool) {
	if needle == "" {
		return 0, true
	}
	// Whatever matches in any way matches in this one, and most entries do not.
	gaps, matches := e.gapsBetween(needle)
	if !matches {
		return 0, false
	}
	switch name := e.lower[strings.LastIndexByte(e.lower, '/')+1:]; {
	case !strings.Contains(e.lower, needle):
		score = scattered + max(0, mostForGaps-gaps)
	case name == needle:
		score = wholeName
	case strings.HasPrefix(name, needle):
		score = startOfName
	case strings.Contains(name, needle):
		score = partOfName
	default:
		score = partOfPath
	}
	if e.folder {
		score += forFolder
	}
	return score, true
}

// gapsBetween finds needle's characters in their order, and counts the units that it passes over.
func (e *entry) gapsBetween(needle string) (gaps int, found bool) {
	end, count, last := 0, 0, 0
	for _, char := range needle {
		at := strings.IndexRune(e.lower[end:], char)
		if at < 0 {
			return 0, false
		}
		last, count = end+at, count+1
		end = last + utf8.RuneLen(char)
	}
	if !e.ascii() {
		last = unitsOf(e.lower[:last])
	}
	return last - (count - 1), true
}
