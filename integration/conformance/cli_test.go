//go:build linux

package conformance

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
)

func (s *site) cliCommand(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx(), binary, args...)
	command.Env = append(os.Environ(), "DSH_HOME="+filepath.Dir(s.stateDir))
	return command
}

// cli checks the exit status, and returns stdout and stderr.
func (s *site) cli(status int, stdin string, args ...string) (string, string) {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	command := s.cliCommand(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = command.Run()
	if got := command.ProcessState.ExitCode(); got != status {
		s.t.Errorf("%q exited with %d, not %d: %s", args, got, status, &stderr)
	}
	return stdout.String(), stderr.String()
}

func (s *site) prints(want string, args ...string) {
	s.t.Helper()
	stdout, _ := s.cli(0, "", args...)
	s.equal(stdout, want)
}

func (s *site) complains(status int, words string, args ...string) {
	s.t.Helper()
	if stdout, stderr := s.cli(status, "", args...); stdout != "" || !strings.Contains(stderr, words) {
		s.t.Errorf("%q printed %q and %q, without %q", args, stdout, stderr, words)
	}
}

func TestTheCLIWorksOnFilesAndCommands(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.cli(0, "one\x00\xff", "write", "box:/srv/app/sub/binary")
	s.cli(0, "a needle\n", "write", "box:/srv/app/b.txt")
	s.cli(0, "at home\n", "write", "box:~/note")
	s.prints("one\x00\xff", "read", "box:/srv/app/sub/binary")
	s.prints("at home\n", "read", "box:note")
	s.prints("b.txt\nsub/\n", "ls", "box:/srv/app")
	s.prints("b.txt:1:a needle\n", "grep", "need+le", "box:/srv/app")
	s.prints("b.txt:1:a needle\n", "grep", "needle", "box:/srv/app/b.txt")
	s.prints("sub/binary\nb.txt\n", "glob", "b*", "box:/srv/app")
	s.prints("<a b><$x>", "exec", "box:/srv/app", "--", "printf", "<%s>", "a b", "$x")

	stdout, stderr := s.cli(9, "input", "bash", "box:/srv/app", "cat; pwd >&2; exit 9")
	s.equal(stdout+stderr, "input/srv/app\n")
	s.complains(1, "", "grep", "absent", "box:/srv/app")
	s.complains(2, "regex parse error", "grep", "(", "box:/srv/app")
	s.complains(2, "No such file", "grep", "x", "box:/srv/app/missing")
	s.complains(1, "not found", "read", "box:/srv/app/missing")
	s.complains(255, "does not exist", "exec", "box:/missing", "--", "true")
	s.complains(143, "", "bash", "box:", "kill $$")
	s.complains(124, "timed out", "bash", "box:", "sleep 600", "--timeout", "1s")
	s.complains(1, "denied under read-only", "bash", "box:/srv/app", "touch x", "--mode", "read-only")
	s.complains(1, "denied under read-only", "write", "box:/srv/app/x", "--mode", "read-only")
	s.complains(1, "denied under workspace-write", "bash", "box:/srv/app", "touch x ~/x", "--mode", "workspace-write")
	s.equal(s.sh("ls . ~"), ".:\nb.txt\nsub\nx\n\n/home/dev:\nnote\n")
	s.awaitTidy()
}

func TestAWorkspaceIsCheckedStrandedAndResumed(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.sh("echo remote >f; mkdir -m 0 closed; ln -s /srv/app ~/link")
	s.complains(1, "does not exist", "workspace", "add", "box:/srv/missing")
	s.complains(1, "not a folder", "workspace", "add", "box:/srv/app/f")
	s.complains(1, "permission denied", "workspace", "add", "box:/srv/app/closed")

	printed, _ := s.cli(0, "", "workspace", "add", "box:/srv/app/")
	anchor := strings.TrimSuffix(printed, "\n")
	s.prints(printed, "workspace", "add", "box:link")
	s.prints("remote\n", "read", anchor+"/f")

	s.prints("", "machine", "remove", "box")
	s.complains(1, "machine is no longer configured", "read", anchor+"/f")
	s.complains(255, "machine is no longer configured", "exec", anchor, "--", "true")
	s.cli(0, "", "machine", "add", "again", s.host.Login+"@"+s.relay.Addr, "--identity", s.host.IdentityFile, "--ssh-config", os.DevNull)
	s.prints("remote\n", "read", anchor+"/f")

	marker := filepath.Join(anchor, ".dshremote.json")
	s.must(os.WriteFile(marker, []byte("{oops"), 0o600))
	s.complains(1, "marker is damaged", "read", anchor+"/f")
	s.complains(1, "marker is damaged", "workspace", "add", "again:/srv/app")
	if listed, _ := s.cli(0, "", "workspace", "list"); !strings.Contains(listed, marker) {
		t.Errorf("the list does not name the marker: %s", listed)
	}
	s.prints("", "workspace", "remove", "again:/srv/app")
	s.prints("[]\n", "workspace", "list", "--json")
	s.equal(s.sh("cat f"), "remote\n")
}

func TestTheCLIStopsItsCommandWhenInterruptedOrUnread(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	for _, stop := range []func(*exec.Cmd, io.Closer) error{
		func(command *exec.Cmd, _ io.Closer) error { return command.Process.Signal(syscall.SIGINT) },
		func(_ *exec.Cmd, stdout io.Closer) error { return stdout.Close() },
	} {
		command := s.cliCommand("bash", "box:/srv/app", "echo $$ >pids; while echo tick; do sleep 0.05; done")
		stdout, err := command.StdoutPipe()
		s.must(err)
		s.must(command.Start())
		_, err = stdout.Read(make([]byte, 1))
		s.must(err)
		s.must(stop(command, stdout))
		if command.Wait() == nil {
			t.Error("a stopped command was reported as a success")
		}
		s.equal(s.sh(survivors), "")
	}
	s.awaitTidy()
}

func TestWhatTheCLILeavesInTheBackgroundLivesOn(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	for range 5 {
		s.prints("", "bash", "box:/srv/app", "nohup sleep 600 >/dev/null 2>&1 & echo $! >>pids")
	}
	s.awaitSh("ls -A /dev/shm", "")
	s.equal(s.sh(survivors), s.sh("cat pids"))
}

func TestLargeFilesPassThroughBoundedMemory(t *testing.T) {
	t.Parallel()
	const size, mostKiB = 200 << 20, 80 << 10
	s := remoteSite(t, testhost.Config{})
	zeros, err := os.Open("/dev/zero")
	s.must(err)
	defer zeros.Close()

	var received counter
	write, read := s.cliCommand("write", "box:/srv/app/big"), s.cliCommand("read", "box:/srv/app/big")
	write.Stdin, read.Stdout = io.LimitReader(zeros, size), &received
	for _, command := range []*exec.Cmd{write, read} {
		s.must(command.Start())
		if peak := peakKiB(command.Process.Pid); peak == 0 || peak > mostKiB {
			t.Errorf("%s took %d KiB", command.Args[1], peak)
		}
		s.must(command.Wait())
	}
	s.equal(int(received), size)
}

// peakKiB follows a process to its end. Its rusage would not do: that starts at its parent's size.
func peakKiB(pid int) (peak int) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			return peak
		}
		_, _ = fmt.Sscan(rest, &peak)
	}
}

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}
