package shell

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// endOfReply names the section that closes a reply.
	endOfReply = "end"

	// maxReply holds a listing of about half a million entries.
	maxReply    = 64 << 20
	maxSections = 1 << 20
)

// ErrTooLong means that a machine said more than any real answer holds.
var ErrTooLong = errors.New("the machine's answer is too long")

// Sections splits a stream at each "MARK name\n". Between them any bytes may stand.
type Sections struct {
	*bufio.Reader
	mark []byte
}

// NewSections splits stream at mark.
func NewSections(stream io.Reader, mark string) *Sections {
	return &Sections{bufio.NewReaderSize(stream, 32<<10), []byte(mark)}
}

// SetMark makes mark the one that Next looks for.
func (s *Sections) SetMark(mark string) { s.mark = []byte(mark) }

// Next copies bytes to w as they come, up to the next mark, and returns that
// mark's name. It holds back only bytes that may be the start of a mark. The
// stream's end is ErrLost.
func (s *Sections) Next(w io.Writer) (string, error) {
	for held := 0; ; {
		if _, err := s.Peek(held + 1); err != nil {
			return "", ErrLost
		}
		buffered, _ := s.Peek(s.Buffered())
		plain, _, found := bytes.Cut(buffered, s.mark)
		if !found {
			held = overlap(buffered, s.mark)
			plain = plain[:len(plain)-held]
		}
		if len(plain) > 0 {
			if _, err := w.Write(plain); err != nil {
				return "", err
			}
			_, _ = s.Discard(len(plain))
		}
		if found {
			line, err := s.ReadSlice('\n')
			if err != nil {
				return "", ErrLost
			}
			return string(line[len(s.mark) : len(line)-1]), nil
		}
	}
}

// overlap is the length of the longest end of data that starts mark.
func overlap(data, mark []byte) int {
	for length := min(len(data), len(mark)-1); length > 0; length-- {
		if bytes.HasSuffix(data, mark[:length]) {
			return length
		}
	}
	return 0
}

// Reply reads the sections up to "end".
func (s *Sections) Reply() (Reply, error) {
	var reply Reply
	name, budget := "", maxReply
	for name != endOfReply {
		if len(reply) == maxSections || budget < 0 {
			return nil, ErrTooLong
		}
		data := &cappedBuffer{limit: budget}
		next, err := s.Next(data)
		if err != nil {
			return nil, err
		}
		reply = append(reply, Section{name, data.Bytes()})
		name, budget = next, budget-data.Len()-len(next)
	}
	return reply, nil
}

// Section is what a script printed after "section NAME".
type Section struct {
	Name string
	Data []byte
}

// Reply is a script's whole output. Its first section has no name.
type Reply []Section

// Find returns the first section of that name.
func (r Reply) Find(name string) ([]byte, bool) {
	for _, section := range r {
		if section.Name == name {
			return section.Data, true
		}
	}
	return nil, false
}

// Has reports whether the script opened that section.
func (r Reply) Has(name string) bool {
	_, found := r.Find(name)
	return found
}

// Line returns a section's text without its final newline, or "".
func (r Reply) Line(name string) string {
	data, _ := r.Find(name)
	return strings.TrimSuffix(string(data), "\n")
}

// Groups cuts the reply before each section of that name, and drops what
// precedes the first.
func (r Reply) Groups(name string) []Reply {
	var groups []Reply
	for _, section := range r {
		if section.Name == name {
			groups = append(groups, nil)
		}
		if last := len(groups) - 1; last >= 0 {
			groups[last] = append(groups[last], section)
		}
	}
	return groups
}

// Malformed reports an answer that our scripts cannot have given.
func Malformed(what string, text []byte) error {
	return fmt.Errorf("the machine gave a malformed %s: %q", what, lastLine(text))
}

type cappedBuffer struct {
	bytes.Buffer
	limit int
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.Len()+len(data) > b.limit {
		return 0, ErrTooLong
	}
	return b.Buffer.Write(data)
}
