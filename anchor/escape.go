package anchor

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// reserved matches Windows' device names and the files that an anchor holds.
var reserved = regexp.MustCompile(`(?i)^((con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?|\.dshremote\.json|agents\.md)$`)

// escape percent-encodes what a folder name cannot hold on some client. It is
// the same on every system, so that the stored format has one form. Braces go
// too, since DSH reads "{{" in a prompt as a variable.
func escape(name string) string {
	var escaped strings.Builder
	for at := 0; at < len(name); {
		char, size := utf8.DecodeRuneInString(name[at:])
		forbidden := char < ' ' || strings.ContainsRune(`%<>:"\|?*{`, char) ||
			char == utf8.RuneError && size == 1 ||
			at == len(name)-1 && (char == '.' || char == ' ') ||
			at == 0 && reserved.MatchString(name)
		if forbidden {
			fmt.Fprintf(&escaped, "%%%02X", name[at])
		} else {
			escaped.WriteString(name[at : at+size])
		}
		at += size
	}
	return escaped.String()
}

// unescape leaves alone a name that escape cannot have made.
func unescape(name string) string {
	plain, err := url.PathUnescape(name)
	if err != nil || plain == "." || plain == ".." || strings.ContainsAny(plain, "/\x00") {
		return name
	}
	return plain
}
