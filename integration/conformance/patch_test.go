//go:build linux

package conformance

import (
	"strings"
	"testing"

	"github.com/dshremote/dshremote/provider"
)

func TestMoving(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){
		"a copy takes its original's mode, and only an unchanged file is deleted": func(s *site) {
			const name = `-it's $(odd)`
			s.sh(`printf 'a\r\n' >"./-it's \$(odd)"; chmod 440 ./-it*`)
			original, err := s.FS.ReadOriginal(s.ctx(), s.file(name), "move", "", provider.Unconfined)
			s.must(err)
			s.equal(original, provider.Original{Text: "a\n", CRLF: true, Version: s.version(name), Mode: 0o440})
			_, err = s.FS.Write(s.ctx(), s.file("copy"), strings.NewReader("b"), provider.WriteOptions{Policy: provider.Unconfined, Mode: &original.Mode})
			s.must(err)
			s.equal(s.sh("ls -l copy | cut -c1-10"), "-r--r-----\n")

			s.sh("chmod 640 ./-it*; echo more | tee -a ./-it*")
			_, err = s.FS.Delete(s.ctx(), s.file(name), original.Version, provider.Unconfined, 100)
			s.fails(err, provider.StaleVersion, "changed since it was read")
			before, err := s.FS.Delete(s.ctx(), s.file(name), "", provider.Unconfined, 100)
			s.must(err)
			s.equal(*before, "a\nmore\n")
			s.equal(s.sh("ls -A"), "copy\n")
		},
	})
}
