package search

import (
	"regexp"
	"strconv"
	"strings"
)

const vanished = "No such file or directory"

// causes turns the C locale's texts into those of DSH's rg, which is built with musl.
var causes = map[string]string{
	"Operation not permitted":           "Operation not permitted (os error 1)",
	vanished:                            vanished + " (os error 2)",
	"Input/output error":                "I/O error (os error 5)",
	"Permission denied":                 "Permission denied (os error 13)",
	"Not a directory":                   "Not a directory (os error 20)",
	"File name too long":                "Filename too long (os error 36)",
	"Filename too long":                 "Filename too long (os error 36)",
	"Too many levels of symbolic links": "Symbolic link loop (os error 40)",
	"Symbolic link loop":                "Symbolic link loop (os error 40)",
}

func causeOf(text string) string {
	if cause, known := causes[text]; known {
		return cause
	}
	return text
}

// unreachable words what ls said of a root that is not there.
func (s *search) unreachable(complaint string) string {
	cause := strings.TrimSpace(complaint[strings.LastIndex(complaint, ":")+1:])
	return s.root + ": IO error for operation on " + s.root + ": " + causeOf(cause)
}

// A name may hold newlines, which only GNU's find escapes.
var complaintAboutPath = regexp.MustCompile(`(?m)\A(find|grep): ('\.(?:/.*)?'|\.(?:/(?s:.*?))?): ([A-Z][a-z /]+)\n`)

// readComplaints keeps those about paths that rg would have visited. Any that
// we do not understand fails the search, since files may have been missed.
func (s *search) readComplaints(stderr string) {
	for stderr != "" {
		match := complaintAboutPath.FindStringSubmatch(stderr)
		if match == nil {
			var line string
			if line, stderr, _ = strings.Cut(stderr, "\n"); !strings.Contains(line, "./") || !strings.HasSuffix(line, vanished) {
				s.failures = append(s.failures, line)
			}
			continue
		}
		stderr = stderr[len(match[0]):]
		tool, name, cause := match[1], strings.TrimPrefix(unquote(match[2]), "./"), match[3]
		switch {
		case cause == vanished:
		case tool == "grep" && (name == "." || s.tree.Wants(name)):
			s.searched = true
			s.failures = append(s.failures, s.show(name)+": "+causeOf(cause))
		case tool == "find" && s.tree.Enters(name):
			s.failures = append(s.failures, s.unreadableFolder(name, causeOf(cause)))
		}
	}
}

func (s *search) unreadableFolder(name, cause string) string {
	shown := s.prefix() + name
	if name == "." {
		shown = s.root
	}
	// To sort, rg walks with other code.
	if s.order != "" {
		return shown + ": IO error for operation on " + shown + ": " + cause
	}
	return shown + ": " + cause
}

var cEscape = regexp.MustCompile(`\\([0-7]{3}|.)`)

// unquote undoes the quoting of GNU's find.
func unquote(name string) string {
	if name[0] != '\'' {
		return name
	}
	return cEscape.ReplaceAllStringFunc(name[1:len(name)-1], func(escape string) string {
		char, _, _, err := strconv.UnquoteChar(escape, '\'')
		if err != nil {
			return escape[1:]
		}
		return string([]byte{byte(char)})
	})
}
