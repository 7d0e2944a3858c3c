//go:build linux

package conformance

import (
	"context"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// A program that answers for the files named after a lie, and is otherwise the real one.
const (
	lyingStat = `#!/bin/sh
status() { echo "81a4 644 0 0 1 $1 1 1 2026-01-01 00:00:00.1 +0000 2026-01-01 00:00:00.1 +0000$2"; }
case "$PWD $*" in
*/garbage) echo 'Segmentation fault' ;;
*/negative) status -5 ;;
*/huge) status 9000000000000000000 ;;
*/short) status 2000000 ;;
*/escape\ *./f) status 1 ' ./../../.bashrc/' ;;
*/endless-listing\ *./f) exec yes "$(status 1 ' ./f/')" ;;
*) exec /usr/bin/real-stat "$@" ;;
esac`
	installLyingStat = "mv /usr/bin/stat /usr/bin/real-stat; mv /usr/bin/lying-stat /usr/bin/stat"
)

func TestAMachineThatLiesGetsAnErrorAndTheNextCallWorks(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Programs: map[string]string{"lying-stat": lyingStat}})
	s.host.RootSh(t, installLyingStat)
	s.sh("touch garbage negative huge; ln -s /dev/zero short; mkdir escape endless-listing; touch escape/f endless-listing/f; echo fine >f")

	for _, name := range []string{"garbage", "negative"} {
		_, err := s.FS.ReadText(s.ctx(), s.file(name))
		s.fails(err, provider.IOError, "malformed file status")
	}
	_, err := s.FS.ReadBytes(s.ctx(), s.file("huge"), math.MaxInt64)
	s.fails(err, provider.TooLarge, "exceeds")
	_, err = s.FS.Edit(s.ctx(), s.file("huge"), provider.Edit{Old: "a", New: "b"}, "", provider.Unconfined)
	s.fails(err, provider.TooLarge, "limit for edits")
	_, err = s.FS.ReadBytes(s.ctx(), s.file("short"), 3<<20)
	s.fails(err, provider.TooLarge, "exceeds")
	s.fails(s.FS.Read(s.ctx(), s.file("short"), io.Discard), provider.IOError, "past its size")
	_, err = s.FS.ListDir(s.ctx(), s.file("escape"))
	s.fails(err, provider.IOError, "malformed listing")
	_, err = s.FS.ListDir(s.ctx(), s.file("endless-listing"))
	s.fails(err, provider.Unavailable, "answer is too long")

	text, err := s.FS.ReadText(s.ctx(), s.file("f"))
	s.must(err)
	s.equal(text, "fine\n")
}

func TestEndlessOutputFromAnRcFileIsRefused(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Shell: "/usr/bin/zsh", HomeFiles: map[string]string{".zshenv": "yes"}})
	_, err := s.FS.Stat(s.ctx(), s.file("f"))
	s.fails(err, provider.Unavailable, "did not start sh")
}

func TestASlowReaderHoldsBackOnlyItsOwnCommand(t *testing.T) {
	t.Parallel()
	for _, kind := range []kinds.Kind{kinds.Debian, kinds.Locked} {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			s := siteOfKind(t, kind)
			output, sink := io.Pipe()
			command := s.command("yes")
			command.Stdout = sink
			ctx, cancel := context.WithCancel(s.ctx())
			ended := make(chan provider.Exit)
			go func() {
				exit, _ := s.Subprocess.Run(ctx, command)
				ended <- exit
			}()
			_, err := io.ReadFull(output, make([]byte, 2))
			s.must(err)

			for number := range 5 {
				_, err = s.write("f", fmt.Sprint(number), provider.Guard{})
				s.must(err)
				s.equal(s.run(s.command("cat", "f")).stdout, fmt.Sprint(number))
			}
			// What the machine keeps meanwhile is private and bounded.
			var mode string
			var megabytes int
			_, err = fmt.Sscan(s.sh("stat -c %a /dev/shm/dshremote-*; du -sm /dev/shm/dshremote-*"), &mode, &megabytes)
			s.must(err)
			if mode != "700" || megabytes > 25 {
				t.Errorf("the spool has mode %s and %d MB", mode, megabytes)
			}

			cancel()
			go func() { _, _ = io.Copy(io.Discard, output) }()
			s.equal((<-ended).Signal, "SIGTERM")
			s.must(sink.Close())
			s.awaitSh("find /dev/shm -name 'out.*' -size +0 2>/dev/null || true", "")
		})
	}
}
