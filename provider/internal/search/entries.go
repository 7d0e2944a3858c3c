package search

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// entry is a file that the machine has listed.
type entry struct {
	path     string
	modified time.Time
}

// addEntries reads records of "TIME ./PATH//\n". No path holds two slashes in a row.
func (s *search) addEntries(listing string) error {
	for record := range strings.SplitSeq(listing, "//\n") {
		if record == "" {
			continue
		}
		stamp, name, ok := strings.Cut(record, " ./")
		modified, err := parseTime(stamp)
		if !ok || err != nil {
			return shell.Malformed("list of files", []byte(record))
		}
		s.entries = append(s.entries, entry{name, modified})
	}
	return nil
}

// parseTime reads stat's date, or seconds with a fraction.
func parseTime(stamp string) (time.Time, error) {
	if strings.Contains(stamp, ":") {
		return time.Parse("2006-01-02 15:04:05 -0700", stamp)
	}
	whole, fraction, _ := strings.Cut(stamp, ".")
	seconds, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return time.Time{}, err
	}
	nanoseconds, err := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
	return time.Unix(seconds, nanoseconds), err
}

func (s *search) printEntries() {
	wanted := slices.DeleteFunc(s.entries, func(e entry) bool { return e.path != "." && !s.tree.Wants(e.path) })
	switch s.order {
	case "modified":
		// Equal times stay in the order of the walk, as with rg.
		slices.SortStableFunc(wanted, func(a, b entry) int { return a.modified.Compare(b.modified) })
	case "path":
		slices.SortFunc(wanted, func(a, b entry) int { return slices.Compare(strings.Split(a.path, "/"), strings.Split(b.path, "/")) })
	}
	terminator := "\n"
	if s.null {
		terminator = "\x00"
	}
	for _, e := range wanted {
		_, _ = s.out.WriteString(s.show(e.path) + terminator) // Flush reports a failure.
	}
	s.matched = len(wanted) > 0
}
