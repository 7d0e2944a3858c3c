package search

import (
	"bytes"
	"errors"
)

// maxHeld bounds what must be held whole: a line, a UTF-16 file, or all that a walk reports.
const maxHeld = 128 << 20

var errTooMuch = errors.New("the search has too many results, or too long a line: narrow its pattern or its path")

type heldBuffer struct{ data []byte }

func (b *heldBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > maxHeld {
		return 0, errTooMuch
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// lineWriter hands each line on, with its newline.
type lineWriter struct {
	each    func(line []byte) error
	partial heldBuffer
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		_, err := w.partial.Write(piece)
		if err == nil && piece[len(piece)-1] == '\n' {
			err = w.flush()
		}
		if err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() error {
	line := w.partial.data
	if w.partial.data = line[:0]; len(line) == 0 {
		return nil
	}
	return w.each(line)
}
