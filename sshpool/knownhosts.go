package sshpool

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"golang.org/x/crypto/ssh"
)

// hostLine is a line of a known_hosts file.
type hostLine struct {
	marker   string // "", "cert-authority" or "revoked".
	patterns []string
	key      ssh.PublicKey
	source   string // file:line
}

// readKnownHosts skips what ssh skips: an absent file and a line that it cannot
// read. Matching is done here and not by package knownhosts, which differs from
// ssh in that its * covers port 22 only and its names are case-sensitive.
func readKnownHosts(file string) ([]hostLine, error) {
	data, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseKnownHosts(data, file), nil
}

func parseKnownHosts(data []byte, source string) (lines []hostLine) {
	number := 0
	for text := range bytes.Lines(data) {
		number++
		// The library takes a comment of several words for a broken line.
		fields := bytes.Fields(text)
		if len(fields) < 3 {
			continue
		}
		used := 3
		if fields[0][0] == '@' {
			used = min(4, len(fields))
		}
		if marker, patterns, key, _, _, err := ssh.ParseKnownHosts(bytes.Join(fields[:used], []byte(" "))); err == nil {
			lines = append(lines, hostLine{marker, patterns, key, fmt.Sprintf("%s:%d", source, number)})
		}
	}
	return lines
}

// matches takes a lower-case name, which is [host]:port off port 22.
func (l hostLine) matches(name string) (matched bool) {
	for _, pattern := range l.patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matchesHost(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// literal leaves * and ? as the only special characters of path.Match.
var literal = strings.NewReplacer("[", `\[`, "]", `\]`, `\`, `\\`)

func matchesHost(pattern, name string) bool {
	hashed, isHashed := strings.CutPrefix(pattern, "|1|")
	if !isHashed {
		matched, _ := path.Match(literal.Replace(strings.ToLower(pattern)), name)
		return matched
	}
	encodedSalt, hash, _ := strings.Cut(hashed, "|")
	salt, err := base64.StdEncoding.DecodeString(encodedSalt)
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return err == nil && base64.StdEncoding.EncodeToString(mac.Sum(nil)) == hash
}
