package machines

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

const (
	defaultPort = 22

	// User and host reach the shell through the %r and %h of a ProxyCommand or
	// Match exec, so they hold nothing that a shell acts on.
	shellSyntax = "'\"`;&|<>(){}[]*?"
)

// Destination is where to log in. A zero User or Port is left to ssh_config.
type Destination struct {
	User string
	Host string // It keeps its case, as ssh_config aliases are case-sensitive.
	Port int
}

// ParseDestination reads [user@]host[:port] or an ssh:// URL. The user ends at
// the last @, and an IPv6 address needs brackets only before a port.
func ParseDestination(text string) (Destination, error) {
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	address, isURL := cutPrefixFold(text, "ssh://")
	if distro, isDistro, err := parseDistro(text); isDistro && err == nil {
		return Destination{}, fmt.Errorf("%s is a WSL distribution, which is reached without SSH: give an SSH server's address here", distro)
	}

	var user string
	if before, after, found := strings.CutLast(address, "@"); found {
		user, address = strings.TrimSpace(before), strings.TrimSpace(after)
		if user == "" {
			return Destination{}, badDestination(text, errors.New("no user comes before the @"))
		}
		if strings.Contains(user, ":") && (isURL || strings.Contains(user, "://")) {
			// The text is left out of the error, which may be logged.
			return Destination{}, errors.New("a destination is [user@]host[:port] or an ssh:// URL, with no password: that is asked for at login")
		}
	}
	if isURL {
		address = strings.Replace(strings.TrimSuffix(address, "/"), "%25", "%", 1)
		user, _, _ = strings.Cut(user, ";") // Connection parameters, which ssh ignores too.
		if decoded, err := url.PathUnescape(user); err == nil {
			user = decoded
		}
	}
	host, port, err := splitAddress(address)
	if err == nil {
		err = errors.Join(checkWord("host", host, shellSyntax+`$\,`), checkUser(user))
	}
	if err != nil {
		return Destination{}, badDestination(text, err)
	}
	return Destination{User: user, Host: host, Port: port}, nil
}

func badDestination(text string, cause error) error {
	if colon, at := strings.Index(text, ":"), strings.LastIndex(text, "@"); 0 <= colon && colon < at && !strings.HasPrefix(text[colon:], "://") {
		text = text[:colon] + ":..." + text[at:] // It may be a password.
	}
	return fmt.Errorf("%q is not a destination (%w): write [user@]host[:port], an ssh_config alias or an ssh:// URL", text, cause)
}

func splitAddress(address string) (host string, port int, err error) {
	if _, err := netip.ParseAddr(address); err == nil {
		return address, 0, nil
	}
	host, portText, hasPort := strings.Cut(address, ":")
	if inner, bracketed := strings.CutPrefix(address, "["); bracketed {
		var closed bool
		host, portText, closed = strings.Cut(inner, "]")
		portText, hasPort = strings.CutPrefix(strings.TrimSpace(portText), ":")
		if !closed || !hasPort && portText != "" {
			return "", 0, errors.New("its brackets do not enclose the host")
		}
		if _, err := netip.ParseAddr(strings.TrimSpace(host)); err != nil && strings.Contains(host, ":") {
			return "", 0, fmt.Errorf("%q is not an IPv6 address", host)
		}
	}
	if hasPort {
		port, err = parsePort(portText)
	}
	return strings.TrimSpace(host), port, err
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("the port %q is not a number from 1 to 65535", text)
	}
	return int(port), nil
}

func checkUser(user string) error {
	if user == "" {
		return nil
	}
	if strings.HasSuffix(user, `\`) {
		return errors.New("the user ends with a backslash")
	}
	// Windows ends some account names with $. Anywhere else it would start a variable.
	if strings.Contains(strings.TrimSuffix(user, "$"), "$") {
		return errors.New("the user contains '$' before its end")
	}
	return checkWord("user", user, shellSyntax)
}

func checkWord(what, word, forbidden string) error {
	switch {
	case word == "":
		return fmt.Errorf("it has no %s", what)
	case word[0] == '-':
		return fmt.Errorf("the %s starts with -", what)
	}
	for _, r := range word {
		if unicode.IsSpace(r) || !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(forbidden, r) {
			return fmt.Errorf("the %s contains %q", what, r)
		}
	}
	return nil
}

// String gives the form that is stored, which ParseDestination reads back.
func (d Destination) String() string {
	text := d.Host
	if strings.Contains(text, ":") {
		text = "[" + text + "]"
	}
	if d.Port != 0 {
		text += ":" + strconv.Itoa(d.Port)
	}
	if d.User != "" {
		text = d.User + "@" + text
	}
	return text
}

func (d Destination) same(other Destination) bool {
	return d.User == other.User && strings.EqualFold(d.Host, other.Host) &&
		cmp.Or(d.Port, defaultPort) == cmp.Or(other.Port, defaultPort)
}

func cutPrefixFold(text, prefix string) (string, bool) {
	if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):], true
	}
	return text, false
}
