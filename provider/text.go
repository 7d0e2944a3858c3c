package provider

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// DSH's rules for text, which are the same for every machine.
const (
	binarySample     = 8192 // bytes in which a NUL makes a file binary to a read
	lineEndingSample = 4096 // UTF-16 units that decide a file's line ending
)

// DSH's decoder drops a byte-order mark, so an edit does too.
var byteOrderMark = []byte("\ufeff")

var errBinary = errors.New("binary file")

// textError is nil if err says nothing about the content.
func textError(verb, file string, err error) error {
	switch {
	case errors.Is(err, errBinary):
		return cannot(NotText, verb, file, "binary file")
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return cannot(NotText, verb, file, "invalid UTF-8 text")
	}
	return err
}

// decodeWhole is stricter than a read: a NUL anywhere makes the file binary.
func decodeWhole(content []byte) (string, error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return "", errBinary
	}
	if !utf8.Valid(content) {
		return "", encoding.ErrInvalidUTF8
	}
	return string(bytes.TrimPrefix(content, byteOrderMark)), nil
}

// textWriter passes on only valid text. It must be closed.
type textWriter struct {
	validator io.WriteCloser
	sample    []byte
	sampled   bool
}

func newTextWriter(w io.Writer) *textWriter {
	return &textWriter{validator: transform.NewWriter(w, encoding.UTF8Validator)}
}

func (t *textWriter) Write(data []byte) (int, error) {
	if t.sampled {
		return t.validator.Write(data)
	}
	if t.sample = append(t.sample, data...); len(t.sample) < binarySample {
		return len(data), nil
	}
	return len(data), t.passSample()
}

func (t *textWriter) passSample() error {
	t.sampled = true
	if bytes.IndexByte(t.sample[:min(len(t.sample), binarySample)], 0) >= 0 {
		return errBinary
	}
	_, err := t.validator.Write(bytes.TrimPrefix(t.sample, byteOrderMark))
	return err
}

func (t *textWriter) Close() error {
	if !t.sampled {
		if err := t.passSample(); err != nil {
			return err
		}
	}
	return t.validator.Close()
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// mostlyCRLF reports whether CRLF outnumbers bare LF at the start of text.
func mostlyCRLF(text string) bool {
	units := 0
	for at, char := range text {
		if units += utf16.RuneLen(char); units > lineEndingSample {
			text = text[:at]
			break
		}
	}
	return 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
}

// Edit replaces literal text. Line endings in it need not match the file's.
type Edit struct {
	Old        string `json:"oldString"`
	New        string `json:"newString"`
	ReplaceAll bool   `json:"replaceAll"`
}

// apply returns the text before and after with LF, and as it is to be stored.
func (e Edit) apply(file, text string, limit int64) (before, after, stored string, err error) {
	before, old, replacement := toLF(text), toLF(e.Old), toLF(e.New)
	if old == "" {
		return "", "", "", errorf(EditNotFound, "old_string must be a non-empty string")
	}
	switch matches := strings.Count(before, old); {
	case matches == 0:
		return "", "", "", errorf(EditNotFound, `old_string was not found in "%s"`, file)
	case matches > 1 && !e.ReplaceAll:
		return "", "", "", errorf(AmbiguousEdit, `old_string matched %d times in "%s"; `+
			"provide a more specific old_string or set replace_all to true", matches, file)
	case int64(len(before)+matches*(len(replacement)-len(old))) > limit:
		return "", "", "", tooLargeToEdit(file, limit)
	}
	after = strings.ReplaceAll(before, old, replacement)
	if mostlyCRLF(text) {
		return before, after, strings.ReplaceAll(toLF(after), "\n", "\r\n"), nil
	}
	return before, after, after, nil
}
