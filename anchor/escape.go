package anchor

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	ourFiles      = regexp.MustCompile(`(?i)^(\.dshremote\.json|agents\.md)$`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?$`)
	looksEscaped  = regexp.MustCompile(`^%[[:xdigit:]]{2}`)
	escapes       = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)
)

// escape percent-encodes what a local folder's name cannot hold, and no more:
// DSH shows the model such names when it tells where instructions come from.
func escape(name string, windows bool) string {
	var escaped strings.Builder
	for at := 0; at < len(name); {
		char, size := utf8.DecodeRuneInString(name[at:])
		forbidden := char == utf8.RuneError && size == 1 ||
			char == '%' && looksEscaped.MatchString(name[at:]) ||
			at == 0 && ourFiles.MatchString(name)
		forbiddenOnWindows := char < ' ' || strings.ContainsRune(`<>:"\|?*`, char) ||
			at == len(name)-1 && (char == '.' || char == ' ') ||
			at == 0 && windowsDevice.MatchString(name)
		if forbidden || windows && forbiddenOnWindows {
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
	plain := escapes.ReplaceAllStringFunc(name, func(run string) string {
		bytes, _ := url.PathUnescape(run)
		return bytes
	})
	if plain == "." || plain == ".." || strings.ContainsAny(plain, "/\x00") {
		return name
	}
	return plain
}
