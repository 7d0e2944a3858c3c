//go:build linux

package conformance

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

func (s *site) watch(name string) *provider.Watcher {
	s.t.Helper()
	watcher, err := s.FS.Watch(s.ctx(), s.file(name))
	s.must(err)
	s.t.Cleanup(watcher.Close)
	return watcher
}

func (s *site) hasNoChange(watcher *provider.Watcher) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.ctx(), 50*time.Millisecond)
	defer cancel()
	if err := watcher.Next(ctx); !errors.Is(err, context.DeadlineExceeded) {
		s.t.Errorf("a watcher whose target is unchanged gave %v", err)
	}
}

func TestAWatcherSeesItsOwnChangesOnly(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){"changes": func(s *site) {
		s.sh("mkdir -p quiet/sub grows edited emptied; echo a >quiet/f; echo a >edited/f; echo a >file; echo a >doomed; mkdir emptied/sub")
		still := []*provider.Watcher{s.watch("quiet"), s.watch("quiet/f"), s.watch("never")}
		changing := []*provider.Watcher{s.watch("grows"), s.watch("edited"), s.watch("emptied"), s.watch("file"), s.watch("doomed"), s.watch("new/-it's")}
		s.sh(`: >quiet/sub/deeper; : >grows/.f; echo bb >edited/f; rmdir emptied/sub; echo b >other; mv other file; rm doomed; mkdir new; : >"new/-it's"`)
		for _, watcher := range changing {
			s.must(watcher.Next(s.ctx()))
		}
		for _, watcher := range still {
			s.hasNoChange(watcher)
		}
	}})
}

func TestAWatchOutlivesItsLinkAndEndsWithItsMachine(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.open(dshremote.Options{ReconnectWait: time.Second})
	watcher := s.watch("f")
	s.relay.Refuse()
	s.relay.Cut()
	s.sh("echo offline >f")
	_, err := s.FS.Watch(s.ctx(), s.file("g"))
	s.fails(err, provider.Unavailable, "box")
	s.must(s.relay.Accept())
	s.must(watcher.Next(s.ctx()))

	s.prints("", "machine", "remove", "box")
	s.fails(watcher.Next(s.ctx()), provider.NotConfigured, "no longer configured")
}

func TestAMachineIsPolledOnlyWhileSomeoneWatches(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.replaceProgram("cksum", "echo >>/tmp/polls; exec cksum.real")
	watcher := s.watch(".")
	s.sh(": >f")
	s.must(watcher.Next(s.ctx()))
	watcher.Close()
	s.fails(watcher.Next(s.ctx()), provider.Aborted, "closed")

	// A poll may be on its way. After it, the count stands still for as long as three more would take.
	testhost.Eventually(t, func() error {
		before := s.sh("wc -l </tmp/polls")
		if time.Sleep(1600 * time.Millisecond); s.sh("wc -l </tmp/polls") != before {
			return errors.New("the machine is still polled")
		}
		return nil
	})
	again := s.watch("f")
	s.sh("rm f")
	s.must(again.Next(s.ctx()))
}
