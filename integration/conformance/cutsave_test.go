//go:build linux

package conformance

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// saveKind is a way in which content gets into the file f.
type saveKind struct {
	name, setup string
	old, new    string
}

var saveKinds = []saveKind{
	{name: "create", setup: "rm -f f", new: "new\n"},
	{name: "rename", setup: "rm -f f; echo old >f", old: "old\n", new: "old, edited\n"},
	{name: "in place", setup: "rm -f f; echo old >f; ln -f f link", old: "old\n", new: "old, edited\n"},
	{name: "in place, shrinking", setup: "rm -f f; echo old and long >f; ln -f f link", old: "old and long\n", new: "new\n"},
	{name: "upload", setup: "rm -f f; echo old >f", old: "old\n", new: strings.Repeat("a new line\n", 30_000)},
}

// prepare returns a save that would fail, or show, if it were made twice.
func (kind saveKind) prepare(s *site) (save func() (version string, err error)) {
	s.sh(kind.setup)
	_, err := s.FS.ReadText(s.ctx(), s.file("f"))
	if kind.old == "" {
		return func() (string, error) {
			written, err := s.write("f", kind.new, provider.Guard{IfAbsent: true})
			return written.Version, err
		}
	}
	s.must(err)
	version := s.version("f")
	if kind.name == "upload" {
		return func() (string, error) {
			written, err := s.write("f", kind.new, provider.Guard{IfVersion: version})
			return written.Version, err
		}
	}
	return func() (string, error) {
		edited, err := s.FS.Edit(s.ctx(), s.file("f"), provider.Edit{Old: strings.TrimSpace(kind.old), New: strings.TrimSpace(kind.new)}, "", provider.Unconfined)
		return edited.Version, err
	}
}

// check holds the file to what the save reported. Only an upload may fail, since its source is used up.
func (kind saveKind) check(s *site, when, version string, err error) {
	s.t.Helper()
	want := kind.new
	if err != nil && kind.name == "upload" {
		want = kind.old
		s.fails(err, provider.IOError, "the file is as it was")
	} else if err != nil || version != s.version("f") {
		s.t.Errorf("cut %s, the save gave %q, %v; the file is %q", when, version, err, s.version("f"))
	}
	if got, _ := s.host.ReadFile(testhost.Project + "/f"); got != want {
		s.t.Errorf("cut %s, the save gave %v, and the file holds %d bytes: %.40q", when, err, len(got), got)
	}
	s.awaitSh("ls -A | grep -v '^f$' | grep -v '^link$' || true", "")
	if s.t.Failed() {
		s.t.FailNow()
	}
}

func onEverySaveKind(t *testing.T, test func(*site, saveKind)) {
	for _, kind := range saveKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			test(remoteSite(t, testhost.Config{}), kind)
		})
	}
}

func TestASaveThatIsCutOnItsWayIsMadeOnceOrNotAtAll(t *testing.T) {
	t.Parallel()
	onEverySaveKind(t, func(s *site, kind saveKind) {
		for bytes, cuts := 0, 0; ; bytes, cuts = bytes*5/2+100, cuts+1 {
			save := kind.prepare(s)
			connections := s.relay.Connections()
			s.relay.CutAfter(bytes)
			version, err := save()
			s.relay.CutAfter(-1)
			kind.check(s, fmt.Sprint("after ", bytes, " bytes"), version, err)
			if s.relay.Connections() == connections {
				s.equal(cuts > 1, true)
				return
			}
		}
	})
}

// installGate makes the utilities count down /tmp/gate. The one that reaches zero
// leaves its name in /tmp/reached, and waits for /tmp/go.
const installGate = `mkdir /usr/real
for tool in cat chmod cmp cp dd head ln mkdir mv rm rmdir stat sync tail; do
	/usr/bin/install /usr/bin/$tool /usr/real
	/usr/bin/unlink /usr/bin/$tool
	printf '#!/bin/sh
		if read -r left </tmp/gate && echo $((left - 1)) >/tmp/gate && [ $left = 1 ]; then
			echo %s >/tmp/reached
			until [ -e /tmp/go ]; do sleep 0.01; done
		fi 2>/dev/null
		exec /usr/real/%s "$@"' $tool $tool >/tmp/shim
	/usr/bin/install /tmp/shim /usr/bin/$tool
done`

// interrupt calls fault while the save is about to start its nth program, and
// returns that program's name, or "" if the save needed fewer.
func (s *site) interrupt(nth int, save, fault func()) (program string) {
	_ = errors.Join(os.Remove(s.host.Path("/tmp/reached")), os.Remove(s.host.Path("/tmp/go")))
	s.must(s.host.WriteFile(testhost.User, "/tmp/gate", fmt.Sprintln(nth), 0o644))
	disarm := func() { _ = os.Remove(s.host.Path("/tmp/gate")) }
	defer disarm()
	saved := make(chan struct{})
	go func() { save(); close(saved) }()
	for program == "" {
		select {
		case <-saved:
			return ""
		case <-time.After(5 * time.Millisecond):
			program, _ = s.host.ReadFile("/tmp/reached")
		}
	}
	disarm()
	fault()
	s.must(s.host.WriteFile(testhost.User, "/tmp/go", "", 0o644))
	<-saved
	return strings.TrimSpace(program)
}

func TestASaveThatIsCutAtAnyStageIsReportedAsItEnded(t *testing.T) {
	t.Parallel()
	onEverySaveKind(t, func(s *site, kind saveKind) {
		s.host.RootSh(s.t, installGate)
		for nth := 1; ; nth++ {
			var version string
			var err error
			save := kind.prepare(s)
			program := s.interrupt(nth, func() { version, err = save() }, func() {
				s.relay.Cut()
				// The new link then finds the save under way, or ended.
				time.Sleep(time.Duration(nth%2) * 300 * time.Millisecond)
			})
			kind.check(s, fmt.Sprintf("before program %d (%s)", nth, program), version, err)
			if program == "" {
				s.equal(nth > 2, true)
				return
			}
		}
	})
}

func TestASaveWhoseShellIsKilledLeavesOneFileOrTheOtherAndNoFalseReport(t *testing.T) {
	t.Parallel()
	s, kind := remoteSite(t, testhost.Config{}), saveKinds[1]
	s.host.RootSh(t, installGate)
	for nth, program := 1, "first"; program != ""; nth++ {
		var err error
		save := kind.prepare(s)
		program = s.interrupt(nth, func() { _, err = save() }, func() { s.host.RootSh(t, "pkill -KILL -u "+testhost.User) })
		got, _ := s.host.ReadFile(testhost.Project + "/f")
		if unknown := provider.CodeOf(err) == provider.UnknownOutcome; got != kind.new && (got != kind.old || !unknown) || err != nil && !unknown {
			t.Errorf("killed before program %d (%s), the save gave %v and left %q", nth, program, err, got)
		}
		s.awaitSh("ls -A", "f\n")
	}
}

func TestASaveThatArrivesLateOnAnOldLinkChangesNothing(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.impatient()
	save := saveKinds[0].prepare(s)
	rescue := s.relay.Strand()
	_, err := save()
	s.must(err)
	s.sh("rm f")

	rescue()
	// The old shell has then read all that was sent to it.
	s.awaitSh("pgrep -cxf /bin/sh -u "+testhost.User+" || true", "1\n")
	s.equal(s.sh("ls -A"), "")
	// Its closing link may stop a save too, but only one that was vetoed notes no version.
	s.equal(s.sh("cat /dev/shm/dshremote-*/*/save.1 2>/dev/null | tail -n +3"), "")
}

func TestASaveIsCalledUnknownOnlyWhileTheMachineIsAway(t *testing.T) {
	t.Parallel()
	s, kind := remoteSite(t, testhost.Config{}), saveKinds[1]
	s.open(dshremote.Options{ReconnectWait: time.Second})
	s.host.RootSh(t, installGate)
	var err error
	save := kind.prepare(s)
	s.interrupt(1, func() { _, err = save() }, s.goOffline)
	s.fails(err, provider.UnknownOutcome, "read it to find out")
	s.must(s.relay.Accept())
	if text, err := s.FS.ReadText(s.ctx(), s.file("f")); text != kind.old && text != kind.new {
		t.Errorf("the file holds %q, %v", text, err)
	}
	s.awaitSh("ls -A", "f\n")
}
