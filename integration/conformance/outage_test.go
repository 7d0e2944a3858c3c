//go:build linux

package conformance

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

func (s *site) goOffline() {
	s.relay.Refuse()
	s.relay.Cut()
}

func (s *site) awaitStatus(want sshpool.Status) {
	s.t.Helper()
	testhost.Eventually(s.t, func() error {
		if got := s.Pool.State(s.dir.Machine); got.Status != want {
			return fmt.Errorf("the machine is %+v, not %s", got, want)
		}
		return nil
	})
}

// impatient makes links end after two seconds of silence.
func (s *site) impatient() {
	config := filepath.Join(s.t.TempDir(), "config")
	s.must(os.WriteFile(config, []byte("ServerAliveInterval 1\nServerAliveCountMax 2\n"), 0o600))
	_, err := s.Machines.Edit("box", func(m *machines.Machine) error { m.SSHConfig = config; return nil })
	s.must(err)
}

func TestCallsWaitOutAnOutageAndShareOneReconnection(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.open(dshremote.Options{ReconnectWait: 2 * time.Minute})
	s.sh("echo old >f")
	s.version("f")
	s.goOffline()

	var calls sync.WaitGroup
	for number := range 5 {
		calls.Go(func() {
			_, readErr := s.FS.ReadText(s.ctx(), s.file("f"))
			s.equal(readErr, nil)
		})
		calls.Go(func() {
			_, writeErr := s.write(fmt.Sprint("new", number), "text", provider.Guard{IfAbsent: true})
			s.equal(writeErr, nil)
		})
	}
	calls.Go(func() { s.equal(s.run(s.command("echo", "ran")).stdout, "ran\n") })
	testhost.Eventually(t, func() error {
		if state := s.Pool.State(s.dir.Machine); !errors.Is(state.Reason, syscall.ECONNREFUSED) {
			return fmt.Errorf("no try has failed yet: %+v", state)
		}
		return nil
	})
	s.must(s.relay.Accept())
	calls.Wait()
	s.equal(s.relay.Connections(), 2)
	s.awaitStatus(sshpool.Connected)
}

func TestAMachineThatStaysAwayIsCalledUnreachableUntilItIsBack(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.open(dshremote.Options{ReconnectWait: time.Second})
	job := s.start(s.ctx(), s.command("bash", "-c", "echo ready; until [ -e go ]; do sleep 0.05; done; echo done; exit 3"))
	job.awaitOutput("ready")
	s.goOffline()
	s.awaitStatus(sshpool.Offline)

	_, err := s.FS.Stat(s.ctx(), s.file("f"))
	s.fails(err, provider.Unavailable, "machine box has been unreachable for")
	_, err = s.write("f", "text", provider.Guard{})
	s.fails(err, provider.Unavailable, "connection refused")
	s.fails(s.run(s.command("touch", "f")).err, provider.Unavailable, "unreachable")

	// A command that runs already waits for as long as its lease.
	s.sh("touch go")
	s.must(s.relay.Accept())
	info, err := s.FS.Stat(s.ctx(), s.file("f"))
	s.must(err)
	s.equal(info == nil, true)
	got := job.wait()
	s.equal(fmt.Sprint(got.stdout, got.Code, got.err), "ready\ndone\n3 <nil>")
}

func TestACallOnASilentLinkMovesToANewOne(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.sh("echo text >f")
	job := s.start(s.ctx(), s.command("bash", "-c", "echo ready; until [ -e go ]; do sleep 0.05; done; seq 2000000; seq 1000000 >&2"))
	job.awaitOutput("ready")
	defer s.relay.Strand()()
	s.sh("touch go")

	text, err := s.FS.ReadText(s.ctx(), s.file("f"))
	s.must(err)
	s.equal(text, "text\n")
	got := job.wait()
	s.must(got.err)
	s.equal(got.stdout, "ready\n"+s.sh("seq 2000000"))
	s.equal(got.stderr, s.sh("seq 1000000"))
}

func TestASlowAndQuietLinkIsKept(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	_, err := s.Prepare(s.ctx(), s.dir.Machine, false)
	s.must(err)
	s.relay.SetRTT(time.Second)
	s.must(s.run(s.command("sleep", "9")).err)
	s.equal(s.relay.Connections(), 1)
	s.relay.SetRTT(0)
}

func TestAKillIsQueuedDuringAnOutage(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	ctx, cancel := context.WithCancel(s.ctx())
	job := s.start(ctx, s.command("bash", "-c", "echo $$ >pids; echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	s.goOffline()
	cancel()
	s.fails(job.wait().err, provider.UnknownOutcome, "unconfirmed: the kill is queued")
	s.sh(`kill -0 "$(cat pids)"`)

	s.must(s.relay.Accept())
	s.awaitSh(survivors+"; find /dev/shm -name owner 2>/dev/null || true", "")
}

func TestACutReadGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]testhost.Config{"SFTP": {}, "no SFTP": {SSHD: []string{"Subsystem sftp /bin/false"}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := remoteSite(t, config)
			s.sh("head -c 20000000 /dev/urandom >big")
			hash := sha256.New()
			s.must(s.FS.Read(s.ctx(), s.file("big"), io.MultiWriter(hash, &cutAfter{1 << 20, s.relay}, &cutAfter{11 << 20, s.relay})))
			s.equal(fmt.Sprintf("%x  -\n", hash.Sum(nil)), s.sh("sha256sum <big"))

			hash.Reset()
			s.must(s.FS.ReadRange(s.ctx(), s.file("big"), 1000, 15_000_000, io.MultiWriter(hash, &cutAfter{1 << 20, s.relay})))
			s.equal(fmt.Sprintf("%x  -\n", hash.Sum(nil)), s.sh("tail -c +1001 big | head -c 15000000 | sha256sum"))
		})
	}
}

func TestTwoHundredCommandsAtOnceFitTenSessions(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{SSHD: []string{"MaxSessions 10"}})
	var commands sync.WaitGroup
	for number := range 200 {
		commands.Go(func() {
			got := s.run(s.command("sh", "-c", `echo $0 >>runs; echo $0; exit $0`, fmt.Sprint(number)))
			s.equal(fmt.Sprint(got.stdout, got.Code, got.err), fmt.Sprintf("%d\n%[1]d <nil>", number))
		})
	}
	commands.Wait()
	s.equal(s.sh("sort -n runs"), s.sh("seq 0 199"))
	s.must(s.Close())
	s.awaitTidy()
}

func TestAResumedLinkDoesNotRunTheLoginFilesAgain(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".bash_profile": "echo >>~/logins; export FROM=login"}})
	s.start(s.ctx(), s.command("sh", "-c", "echo ready; sleep 600")).awaitOutput("ready")
	s.relay.Cut()
	s.equal(s.run(s.command("printenv", "FROM")).stdout, "login\n")
	s.equal(s.sh("wc -l <~/logins"), "1\n")
}
