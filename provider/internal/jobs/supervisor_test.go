//go:build linux

package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote/provider/internal/localsh"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// here is this computer as a Machine.
type here struct{ *shell.Resident }

func (h here) Reach(context.Context) (shell.Caller, error) { return h, nil }
func (h here) Await(context.Context) (shell.Caller, error) { return h, nil }

// primed returns a shell whose supervisor and spools wait for a request.
func (s *stage) primed() *shell.Shell {
	waiting, err := (&shell.Opener{Conn: localsh.Conn{}}).OpenWith(s.Context(), shell.Command("export", "STAGE="+s.dir)+SupervisorLibrary)
	s.must(err)
	s.Cleanup(func() { _ = waiting.Close() })
	s.folder.Prime(waiting, s.spec("").Setsid)
	s.noted(waiting.Primed + "/out-tee")
	s.noted(waiting.Primed + "/err-tee")
	return waiting
}

// noted returns the pid that starts a file of a job.
func (s *stage) noted(file string) (pid int) {
	s.Helper()
	s.await(file, func() bool {
		text, _ := os.ReadFile(file)
		_, err := fmt.Sscan(string(text), &pid)
		return err == nil
	})
	return pid
}

// tee returns the process that spools stdout.
func (s *stage) tee(waiting *shell.Shell) int { return s.noted(waiting.Primed + "/out-tee") }

// dd returns the process before that, which is known by where it reports.
func (s *stage) dd(waiting *shell.Shell) (pid int) {
	s.await("dd", func() bool {
		links, _ := filepath.Glob("/proc/[0-9]*/fd/2")
		return slices.ContainsFunc(links, func(link string) bool {
			target, _ := os.Readlink(link)
			_, err := fmt.Sscanf(link, "/proc/%d/", &pid)
			return err == nil && strings.HasSuffix(target, filepath.Base(waiting.Primed)+"/out-reads")
		})
	})
	return pid
}

// kill returns once the process's shell has learned of that.
func (s *stage) kill(pid int) {
	s.must(syscall.Kill(pid, syscall.SIGKILL))
	s.await("the end of a process", func() bool { return syscall.Kill(pid, 0) != nil })
}

// run starts a job on waiting, and returns a function that waits for its outcome.
func (s *stage) run(spec Spec, waiting *shell.Shell) func() (Result, error) {
	resident, err := (&shell.Opener{Conn: localsh.Conn{}}).OpenResident(s.Context(), ControlLibrary, func() {})
	s.must(err)
	s.Cleanup(resident.Close)
	var result Result
	ended := make(chan struct{})
	spec.Grace = time.Hour
	go func() {
		defer close(ended)
		result, err = New(spec, s.folder, here{resident}).Run(context.Background(), waiting)
	}()
	return func() (Result, error) {
		s.await("the job's outcome", func() bool { return isClosed(ended) })
		return result, err
	}
}

func TestASupervisorThatGetsNoRequestLeavesNothing(t *testing.T) {
	s := newStage(t)
	s.must(s.primed().Close())
	s.await("an empty folder", func() bool {
		left, err := os.ReadDir(s.folder.path)
		return err == nil && len(left) == 0
	})
}

func TestACommandIsNotGivenToASpoolThatWasKilledWhileItWaited(t *testing.T) {
	s := newStage(t)
	waiting := s.primed()
	s.kill(s.tee(waiting))
	if _, err := s.run(s.spec("true >ran"), waiting)(); !errors.Is(err, ErrNotStarted) || s.exists("ran") {
		t.Errorf("it ran, or gave %v", err)
	}
}

func TestACommandIsNotGivenToASupervisorThatWasKilledWhileItWaited(t *testing.T) {
	s := newStage(t)
	input, request, err := os.Pipe()
	s.must(err)
	defer func() { _, _ = input.Close(), request.Close() }()
	dir := s.folder.newJobDir()
	supervisor := s.sh(SupervisorLibrary + supervision(dir, s.spec("").Setsid))
	supervisor.Stdin = input
	wait := s.start(supervisor)
	s.await("the launcher", func() bool { _, err := os.Stat(dir + "/remarks"); return err == nil })
	s.must(supervisor.Process.Kill())
	wait()
	_, err = request.WriteString(shell.OneLine(s.spec("true >ran").request()))
	s.must(err)
	s.await("the status", func() bool { status, _ := os.ReadFile(dir + "/status"); return len(status) > 0 })
	if s.exists("ran") {
		t.Error("it ran")
	}
}

func TestOutputThatWentWithAKilledSpoolIsNotCalledWhole(t *testing.T) {
	s := newStage(t)
	for name, find := range map[string]func(*shell.Shell) int{"tee": s.tee, "dd": s.dd} {
		waiting := s.primed()
		outcome := s.run(s.spec(atGate+"; echo lost"), waiting)
		gate := s.awaitGate()
		s.kill(find(waiting))
		s.must(gate.Close())
		if _, err := outcome(); !errors.Is(err, ErrUnknownOutcome) {
			t.Errorf("without %s, got %v", name, err)
		}
	}
}

func TestAJobWhoseSupervisorIsKilledAsItStartsIsKnownNotToHaveRun(t *testing.T) {
	s := newStage(t)
	waiting := s.primed()
	spec := s.spec("true >ran")
	spec.Environment = `echo $$ >"$STAGE/launcher"; ` + atGate
	outcome := s.run(spec, waiting)
	gate := s.awaitGate()
	launcher := s.awaitPid("launcher")
	// All of its group, which the launcher has left.
	s.must(syscall.Kill(-s.noted(waiting.Primed+"/owner"), syscall.SIGKILL))
	_, err := outcome()
	s.must(gate.Close())
	s.awaitEnd(launcher)
	if !errors.Is(err, ErrNotStarted) || s.exists("ran") {
		t.Errorf("it ran, or gave %v", err)
	}
}

func TestALauncherWhoseWaiterWasKilledStartsNothing(t *testing.T) {
	s := newStage(t)
	waiting := s.primed()
	spec := s.spec("true >ran")
	spec.Environment = `echo $$ >"$STAGE/launcher"; kill -KILL $PPID; ` + atGate
	_, err := s.run(spec, waiting)()
	launcher := s.awaitPid("launcher")
	s.must(s.awaitGate().Close())
	s.awaitEnd(launcher)
	if !errors.Is(err, ErrNotStarted) || s.exists("ran") {
		t.Errorf("it ran, or gave %v", err)
	}
}

func TestACommandThatRemovesItsJobsFolderHasStillRun(t *testing.T) {
	s := newStage(t)
	waiting := s.primed()
	result, err := s.run(s.spec("until rm -rf "+shell.Quote(waiting.Primed)+"; do :; done; exit 7"), waiting)()
	if err != nil || result.Code != 7 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAPidIsCalledFreeOnlyOnceItsCommandHasEnded(t *testing.T) {
	s := newStage(t)
	for script, want := range map[string]bool{
		"true": true,
		`kill -KILL $PPID; until [ -s "$0/status" ]; do sleep 0.05; done`: false,
	} {
		waiting, spec := s.primed(), s.spec(script)
		spec.Argv = append(spec.Argv, waiting.Primed)
		_, err := s.run(spec, waiting)()
		s.must(err)
		if _, err := os.Stat(waiting.Primed + "/freed"); (err == nil) != want {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestTheTrailerRunsAfterTheCommandAndItsInputIsNeverTakenForOne(t *testing.T) {
	s := newStage(t)
	spec := s.spec("echo done >work")
	spec.Trailer = `section work; cat "$STAGE/work"` + "\n"
	result, err := s.run(spec, s.primed())()
	if err != nil || result.Trailer.Line("work") != "done" {
		t.Errorf("got %+v, %v", result, err)
	}
	spec.Stdin = strings.NewReader(shell.OneLine("section input"))
	if result, err = s.run(spec, s.primed())(); err != nil || result.Trailer.Has("input") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAllThatFollowsTheStatusLeavesInOneWrite(t *testing.T) {
	s := newStage(t)
	// Such a socket keeps each write apart.
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	s.must(err)
	near, far := os.NewFile(uintptr(ends[0]), "near"), os.NewFile(uintptr(ends[1]), "far")
	defer func() { _, _ = near.Close(), far.Close() }()
	supervisor := s.sh(SupervisorLibrary + New(s.spec("echo text"), s.folder, nil).withoutChannel())
	supervisor.Stderr = far
	s.must(supervisor.Run())
	for _, want := range []string{"#exit 0\n", "#out 5\n#err 0\n#drained\n#end\n"} {
		written := make([]byte, 1000)
		count, _, err := syscall.Recvfrom(ends[0], written, syscall.MSG_DONTWAIT)
		s.must(err)
		if got := string(written[:count]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
