package machines

import (
	"strings"
	"testing"
)

// Whatever is pasted, an accepted destination reads back the same and is inert in a command.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"me@host:22", "[::1]:22", "ssh://me%40x@host", "ssh -p 22 -J a,b -i 'my key' -o User=me host", "-oProxyCommand=x", "wsl:me@Ubuntu"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(m.Destination); err != nil || again.Destination != m.Destination {
			t.Fatalf("%q reads back as %q, %v", m.Destination, again.Destination, err)
		}
		if _, isDistro := m.Distro(); isDistro {
			return
		}
		if d, err := ParseDestination(m.Destination); err != nil || strings.ContainsAny(d.User+d.Host, "\x00\n;`'") || d.Host[0] == '-' {
			t.Fatalf("%+v is not safe in a command: %v", d, err)
		}
	})
}
