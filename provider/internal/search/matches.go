package search

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// blockBytes is how much rg reads at a time, and checks for a NUL before it searches it.
const blockBytes = 64 << 10

// fileSearch decides on the lines of one file.
type fileSearch struct {
	*search
	path    string
	nul     int // the offset of its first NUL, or -1
	unended int // the number of a last line that ends in a CR alone, or 0
	over    bool
	matches int
}

func (s *search) openFile(file string, nul int) *fileSearch {
	f := &fileSearch{search: s, path: file, nul: nul}
	f.over = !f.named() && !s.tree.Wants(file)
	s.searched = s.searched || !f.over
	return f
}

// named tells whether the search is of this file alone, so that rg reads it whatever it is.
func (f *fileSearch) named() bool { return f.path == "." }

// namedLines reads "./PATH:NUMBER:TEXT", where no colon in PATH has a digit after it.
func (s *search) namedLines() func([]byte) error {
	var f *fileSearch
	return func(line []byte) error {
		for at := len("./"); at+1 < len(line); at++ {
			if line[at] != ':' || line[at+1] < '0' || line[at+1] > '9' {
				continue
			}
			if file := line[len("./"):at]; f == nil || f.path != string(file) {
				f = s.openFile(string(file), -1)
			}
			return f.numberedLine(line[at+1:])
		}
		return shell.Malformed("line of grep", line)
	}
}

func (f *fileSearch) numberedLine(line []byte) error {
	digits, text, ok := bytes.Cut(line, []byte(":"))
	number, err := strconv.Atoi(string(digits))
	if !ok || err != nil {
		return shell.Malformed("line of grep", line)
	}
	if number == f.unended {
		text = bytes.TrimSuffix(text, []byte("\n"))
	}
	return f.line(number, text)
}

// reader returns where to write a section with the file's lines, and what to call at its end.
func (f *fileSearch) reader(section string) (io.Writer, func() error) {
	if f.over {
		return io.Discard, f.close
	}
	number := 0
	lines := &lineWriter{each: func(line []byte) error {
		number++
		return f.line(number, line)
	}}
	finish := func() error { return cmp.Or(lines.flush(), f.close()) }
	switch section {
	case "numbered":
		lines.each = f.numberedLine
	case "utf16":
		var encoded heldBuffer
		return &encoded, func() error {
			_, err := lines.Write(f.decode(encoded.data))
			return cmp.Or(err, finish())
		}
	}
	return lines, finish
}

// decode returns as much of a UTF-16 file as rg searches.
func (f *fileSearch) decode(encoded []byte) []byte {
	// Only a missing byte-order mark is an error, and the machine has seen one.
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(encoded)
	if f.nul = bytes.IndexByte(text, 0); f.nul >= 0 && !f.named() {
		return text[:bytes.LastIndexByte(text[:f.nul/blockBytes*blockBytes], '\n')+1]
	}
	return text
}

func (f *fileSearch) line(number int, line []byte) error {
	if number == 1 {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	text := bytes.TrimSuffix(line, []byte("\n"))
	if f.over || len(line) == 0 || !f.regex.Match(text) {
		return nil
	}
	f.matched = true
	f.matches++
	if f.json {
		return printRecord(f.out, f.show(f.path), number, line)
	}
	if f.nul >= 0 && f.named() && (f.nul < blockBytes || bytes.IndexByte(text, 0) >= 0) {
		f.over = true
		return f.remark("binary file matches")
	}
	_, err := fmt.Fprintf(f.out, "%s:%d:%s\n", f.show(f.path), number, text)
	return err
}

func (f *fileSearch) close() error {
	if f.json || f.nul < 0 || f.matches == 0 || f.named() {
		return nil
	}
	return f.remark("WARNING: stopped searching binary file after match")
}

func (f *fileSearch) remark(words string) error {
	_, err := fmt.Fprintf(f.out, "%s: %s (found \"\\0\" byte around offset %d)\n", f.show(f.path), words, f.nul)
	return err
}

// printRecord prints those fields of rg's match record that DSH reads.
func printRecord(out io.Writer, file string, number int, line []byte) error {
	_, err := fmt.Fprintf(out, `{"type":"match","data":{"path":%s,"lines":%s,"line_number":%d}}`+"\n",
		textOrBytes(file), textOrBytes(string(line)), number)
	return err
}

func textOrBytes(data string) string {
	field, value := "text", any(data)
	if !utf8.ValidString(data) {
		field, value = "bytes", []byte(data)
	}
	encoded, _ := json.Marshal(value) // Neither can fail.
	return `{"` + field + `":` + string(encoded) + "}"
}
