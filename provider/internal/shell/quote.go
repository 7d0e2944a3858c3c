package shell

import (
	"regexp"
	"strings"
)

// Quote makes any text without a NUL one word of sh.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Command calls one of our functions or builtins. Only the arguments may be data.
func Command(name string, args ...string) string {
	var command strings.Builder
	command.WriteString(name)
	for _, arg := range args {
		command.WriteString(" " + Quote(arg))
	}
	return command.String() + "\n"
}

// NUL cannot stand in a script, and bash uses the other two as its own escapes.
var printfEscaper = strings.NewReplacer(`\`, `\\`, "%", "%%", "\x00", `\000`, "\x01", `\001`, "\x7f", `\177`)

// Print returns a command that writes exactly data. printf is built in, so the
// data is in no process's arguments and knows no length limit. Raw bytes behind
// a command would not do: dash reads ahead and runs them.
func Print(data []byte) string {
	format := printfEscaper.Replace(string(data))
	if rest, optionLike := strings.CutPrefix(format, "-"); optionLike {
		format = `\055` + rest
	}
	return Command("printf", format)
}

// OneLine turns a script into a line for the start-up loop, which defines $nl.
func OneLine(script string) string {
	return "eval " + strings.ReplaceAll(Quote(script), "\n", `'"$nl"'`) + "\n"
}

var commentsAndIndents = regexp.MustCompile(`(?m)^[ \t]*(#.*\n|\n)?`)

// Library shrinks one of our own script files, since sh may read it byte by byte.
func Library(source string) string {
	// A checkout on Windows may have given the file CRLF.
	return commentsAndIndents.ReplaceAllString(strings.ReplaceAll(source, "\r\n", "\n"), "")
}
