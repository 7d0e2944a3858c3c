package sshpool

import (
	"strings"
	"testing"
)

// No line of known_hosts, however broken, hides the next one.
func FuzzKnownHosts(f *testing.F) {
	const key = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	for _, seed := range []string{"", "# comment", "@revoked *" + key + " a b", "!host,[h?st]:2\\" + key, "|1|c2FsdA==|aGFzaA==" + key, "@ @ @"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var last hostLine
		for _, last = range parseKnownHosts([]byte(text+"\nlast"+key), "file") {
			if last.matches("host"); last.key == nil {
				t.Fatalf("%s has no key", last.source)
			}
		}
		if !last.matches("last") || !strings.HasPrefix(last.source, "file:") {
			t.Fatalf("the last line was read as %+v", last)
		}
	})
}
