package shell

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"
)

// Whatever a machine sends, a reply holds exactly the bytes up to its end, however they arrive.
func FuzzReply(f *testing.F) {
	const mark = "\x1eM"
	for _, seed := range []string{"", "noise\x1eMa\ntext\x1eMend\nrest", "\x1e\x1eM\n\x1eMend", "\x1eM\x1eMend\n\x1eMend\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		spelled := func(reply Reply, err error) string {
			var text strings.Builder
			for at, section := range reply {
				if at > 0 {
					text.WriteString(mark + section.Name + "\n")
				}
				text.Write(section.Data)
			}
			if err == nil {
				text.WriteString(mark + "end\n")
			}
			return text.String()
		}
		whole := spelled(NewSections(bytes.NewReader(stream), mark).Reply())
		dripped := spelled(NewSections(iotest.OneByteReader(bytes.NewReader(stream)), mark).Reply())
		if whole != dripped || !strings.HasPrefix(string(stream), whole) {
			t.Fatalf("read at once as %q, and byte by byte as %q", whole, dripped)
		}
	})
}
