//go:build linux

package conformance

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

func TestACommandOutlivesTheLinkAndRunsOnce(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	job := s.start(s.ctx(), s.command("bash", "-c", `echo run >>runs; echo ready
		until [ -e go ]; do sleep 0.02; done; seq 3000000; seq 1000 >&2; exit 7`))
	job.awaitOutput("ready")

	// The output meets a silent link, fills it, and is lost in it.
	s.relay.Freeze()
	s.sh("touch go")
	s.awaitSh("find /dev/shm -name out.0 -size +1000k | wc -l", "1\n")
	s.relay.Cut()
	s.relay.Thaw()

	got := job.wait()
	s.must(got.err)
	s.equal(got.Code, 7)
	s.equal(got.stdout, "ready\n"+s.sh("seq 3000000"))
	s.equal(got.stderr, s.sh("seq 1000"))
	s.equal(s.sh("cat runs"), "run\n")
	s.must(s.Close())
	s.awaitTidy()
}

func TestACommandThatArrivesLateOnAnOldLinkDoesNotRunAgain(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.impatient()
	s.must(s.start(s.ctx(), s.command("true")).wait().err)
	// Only a shell that waits already can get the command on the old link.
	s.awaitSh("pgrep -f 'dshremote-[A-Z2-7]*$' >/dev/null && echo waiting || true", "waiting\n")
	old := s.sh("pgrep -d, -u " + testhost.User + " -x sh")
	rescue := s.relay.Strand()
	s.must(s.start(s.ctx(), s.command("sh", "-c", "echo run >>runs")).wait().err)

	rescue()
	s.awaitSh("ps -o stat= -p "+strings.TrimSpace(old)+" | grep -v Z || true", "")
	s.equal(s.sh("cat runs"), "run\n")
}

func TestACancelReachesACommandAfterACut(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	ctx, cancel := context.WithCancel(s.ctx())
	job := s.start(ctx, s.command("bash", "-c", "echo $$ >pids; echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	s.relay.Cut()
	s.version(".") // A stopped command waits only so long for the next link.
	cancel()
	s.equal(job.wait().Signal, "SIGTERM")
	s.awaitSh(survivors, "")
}

func TestACommandWhoseInputWasCutIsNotCalledFinished(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	rest, feeder := io.Pipe()
	defer feeder.Close()
	command := s.command("cat")
	command.Stdin = io.MultiReader(strings.NewReader("first"), rest)
	job := s.start(s.ctx(), command)
	job.awaitOutput("first")
	s.relay.Cut()
	s.fails(job.wait().err, provider.UnknownOutcome, "input")
}

func TestACommandThatTheMachineForgotHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	job := s.start(s.ctx(), s.command("bash", "-c", "echo run >>runs; echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	s.relay.Freeze()
	s.host.RootSh(t, "pkill -KILL -u dev; until rm -rf /dev/shm/dshremote-*; do :; done") // as a restart would
	s.relay.Cut()
	s.relay.Thaw()
	s.fails(job.wait().err, provider.UnknownOutcome, "not run again")
	s.equal(s.sh("cat runs"), "run\n")
}

// cutAfter cuts the link once so many bytes have passed it.
type cutAfter struct {
	remaining int
	relay     *testhost.Relay
}

func (c *cutAfter) Write(data []byte) (int, error) {
	if before := c.remaining; before > 0 {
		if c.remaining -= len(data); c.remaining <= 0 {
			c.relay.Cut()
		}
	}
	return len(data), nil
}

func TestACutTransferIsNeitherAWholeReadNorASave(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.sh("head -c 60000000 /dev/zero >big; echo old >f")
	change := sync.OnceFunc(func() { s.sh("touch big") })
	changeAndCut := io.MultiWriter(writerFunc(func(data []byte) (int, error) { change(); return len(data), nil }), &cutAfter{1 << 20, s.relay})
	s.fails(s.FS.Read(s.ctx(), s.file("big"), changeAndCut), provider.IOError, "connection was lost")

	source := io.TeeReader(strings.NewReader(noise(20<<20)), &cutAfter{4 << 20, s.relay})
	_, err := s.FS.Write(s.ctx(), s.file("f"), source, provider.WriteOptions{Policy: provider.Unconfined})
	s.fails(err, provider.IOError, "the file is as it was")
	s.awaitSh("cat f; ls -A", "old\nbig\nf\n")
}

func TestRemovingAMachineEndsOurWorkThere(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	job := s.start(s.ctx(), s.command("bash", "-c", "echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	s.cli(0, "", "machine", "remove", "box")
	if got := job.wait(); got.err == nil && got.Signal == "" {
		t.Errorf("the command ended with %+v", got.Exit)
	}
	s.awaitTidy()
}

func TestTheLeaseEndsWhatAVanishedClientLeft(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.open(dshremote.Options{Lease: time.Second})
	job := s.start(s.ctx(), s.command("bash", "-c", "echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	s.relay.Refuse()
	s.relay.Cut()
	s.awaitTidy()
	s.must(s.Close())
	s.fails(job.wait().err, provider.UnknownOutcome, "not run again")
}
