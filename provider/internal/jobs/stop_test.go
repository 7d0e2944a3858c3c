//go:build linux

package jobs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// stage runs the machine's scripts in a folder of this computer. A race is staged
// by a function in a program's place, or by a script that waits at the gate.
type stage struct {
	*testing.T
	dir    string
	folder *Folder
}

const (
	// atGate waits until something writes to the gate.
	atGate = `read -r _ <"$STAGE/gate"`

	// untilGone waits for the end of the process $1.
	untilGone = `until_gone() { while kill -0 "$1"; do command sleep 0.01; done; }` + "\n"
)

func newStage(t *testing.T) *stage {
	t.Parallel()
	s := &stage{T: t, dir: t.TempDir()}
	// A script that is still ending may write there.
	t.Cleanup(func() { s.await("the folder's removal", func() bool { return os.RemoveAll(s.dir) == nil }) })
	s.folder = &Folder{path: s.file("client")}
	s.must(os.Mkdir(s.folder.path, 0o700))
	s.must(syscall.Mkfifo(s.file("gate"), 0o600))
	return s
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) file(name string) string { return filepath.Join(s.dir, name) }

func (s *stage) exists(name string) bool {
	_, err := os.Stat(s.file(name))
	return err == nil
}

func (s *stage) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

// awaitGate returns once a script waits there. Closing the result lets it go on.
func (s *stage) awaitGate() (gate *os.File) {
	s.Helper()
	s.await("a script at the gate", func() bool {
		gate, _ = os.OpenFile(s.file("gate"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return gate != nil
	})
	return gate
}

// awaitPid returns the pid that a script writes to a file.
func (s *stage) awaitPid(name string) (pid int) {
	s.Helper()
	s.await(name, func() bool {
		text, _ := os.ReadFile(s.file(name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	s.Cleanup(func() {
		if lives(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	return pid
}

func lives(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ") && !strings.Contains(string(stat), ") X ")
}

func (s *stage) awaitEnd(pid int) {
	s.Helper()
	s.await("the end of a process", func() bool { return !lives(pid) })
}

func (s *stage) sh(script string) *exec.Cmd {
	command := exec.Command("/bin/sh", "-c", "mark='#'\n"+shell.Common+script, shell.NewTag())
	command.Env = append(os.Environ(), "STAGE="+s.dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

// start returns a function that waits for the script's end.
func (s *stage) start(command *exec.Cmd) (wait func()) {
	s.Helper()
	s.must(command.Start())
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	s.Cleanup(func() { _ = command.Process.Kill() })
	return func() { s.await("the end of a script", func() bool { return isClosed(ended) }) }
}

// resident returns what a script of the resident shell prints.
func (s *stage) resident(script string) string {
	said, _ := s.sh(ControlLibrary + TerminalLibrary + untilGone + script).Output()
	return string(said)
}

func (s *stage) alive(job *Job) bool {
	return strings.Contains(s.resident(shell.Command("job_alive", job.dir)), "#alive")
}

func (s *stage) spec(script string) Spec {
	return Spec{Dir: s.dir, Program: "/bin/sh", Argv: []string{"/bin/sh", "-c", script}, Setsid: "setsid -f -w"}
}

// supervise starts a job, and returns a function that waits for its supervisor's end.
func (s *stage) supervise(spec Spec) (*Job, func()) {
	job := New(spec, s.folder, nil)
	return job, s.start(s.sh(SupervisorLibrary + job.withoutChannel()))
}

// impatient lets every wait of a script run out at once, as if what it waits for had stalled.
const impatient = "sleep() { :; }\n"

func TestAJobThatIsStoppedWhileItsLauncherStallsNeverRuns(t *testing.T) {
	s := newStage(t)
	spec := s.spec("true >ran")
	spec.Environment = atGate
	job, wait := s.supervise(spec)
	gate := s.awaitGate()
	s.resident(impatient + stopScript(job.dir, 0))
	s.await("the stop", func() bool { return !s.alive(job) })
	s.must(gate.Close())
	wait()
	if status, _ := os.ReadFile(job.dir + "/status"); s.exists("ran") || string(status) != "unclaimed\n" {
		t.Errorf("it ran, or ended otherwise: %q", status)
	}
}

func TestAStopFindsAJobWhoseSupervisorHandsOver(t *testing.T) {
	s := newStage(t)
	job, _ := s.supervise(s.spec("sleep 600 >/dev/null 2>&1 & echo $! >child; " + atGate))
	child := s.awaitPid("child")
	s.resident(`arguments_of() {
		if mkdir "$STAGE/once"; then echo >"$STAGE/gate"; until_gone "$1"; fi
		cat "/proc/$1/cmdline" | tr '\0' ' '
	}
	` + stopScript(job.dir, 0))
	s.awaitEnd(child)
}

func TestAJobWithoutAChannelIsStillFoundWhileItsSpoolingEnds(t *testing.T) {
	s := newStage(t)
	job := New(s.spec("sleep 600 & echo $! >child"), s.folder, nil)
	// The supervisor stalls as it looks for the command's group, before it hands over.
	s.start(s.sh(SupervisorLibrary + `kill() { case $2 in -*) [ ! -p "$STAGE/gate" ] || ` + atGate + `; esac; command kill "$@"; }
		` + job.withoutChannel()))
	s.awaitPid("child")
	s.resident(shell.Command("release_output", job.dir))
	gate := s.awaitGate()
	if !s.alive(job) {
		t.Error("the child was called gone")
	}
	s.must(errors.Join(os.Remove(s.file("gate")), gate.Close()))
}

func TestAChildThatIsForkedDuringALookIsEndedToo(t *testing.T) {
	s := newStage(t)
	job, _ := s.supervise(s.spec(`trap '` + atGate + `; sleep 600 & echo $! >child; exit' TERM; echo $$ >parent; while :; do sleep 0.05; done`))
	parent := s.awaitPid("parent")
	// The second look has listed the processes, and has yet to read their states.
	s.resident(fmt.Sprintf(`cat() {
		if ! mkdir "$STAGE/first" && mkdir "$STAGE/second"; then echo >"$STAGE/gate"; until_gone %d; fi
		command cat "$@"
	}
	`, parent) + impatient + stopScript(job.dir, time.Second))
	s.awaitEnd(s.awaitPid("child"))
}

func TestAJobIsAliveWhileAnyStopWaitsForItsProcess(t *testing.T) {
	s := newStage(t)
	job, wait := s.supervise(s.spec(`setsid sh -c 'trap "" TERM; echo $$ >child; exec sleep 600' >/dev/null 2>&1 & wait`))
	child := s.awaitPid("child")
	s.resident(stopScript(job.dir, time.Hour))
	wait()
	// This stop has no way to the child, which has lost its parent. Descriptor 7 makes us wait for all of it.
	s.resident("exec 7>&1\n" + stopScript(job.dir, time.Hour))
	if !s.alive(job) {
		t.Error("the job was called gone before its last process was killed")
	}
	s.must(syscall.Kill(child, syscall.SIGKILL))
	s.await("the job's end", func() bool { return !s.alive(job) })
}

func TestTheGraceGoesByTheClockAndNotByTheLooks(t *testing.T) {
	s := newStage(t)
	job, _ := s.supervise(s.spec("trap '' TERM; echo $$ >command; exec sleep 600"))
	command := s.awaitPid("command")
	// The hour passes at once, and the short pauses do not.
	s.resident(`sleep() { case $1 in 0.*) command sleep "$1" ;; esac; }` + "\n" + stopScript(job.dir, time.Hour))
	s.awaitEnd(command)
}

func TestAJobThatStartsWhileItsFolderClosesDoesNotOutliveIt(t *testing.T) {
	s := newStage(t)
	// It stalls at the first program that it starts after its look at the jobs.
	closed := s.start(s.sh(ControlLibrary + `stall() { if mkdir "$STAGE/once"; then ` + atGate + `; fi; command "$@"; }
		mv() { stall mv "$@"; }
		rm() { stall rm "$@"; }
		` + shell.Command("close_folder", s.folder.path)))
	gate := s.awaitGate()
	s.supervise(s.spec("echo $$ >command; exec sleep 600"))
	command := s.awaitPid("command")
	s.must(gate.Close())
	closed()
	if left, _ := filepath.Glob(s.folder.path + "*"); lives(command) || len(left) > 0 {
		t.Errorf("the command lives, or these are left: %q", left)
	}
}

func TestAJobWhoseFolderClosesWhileItsLauncherStallsNeverRuns(t *testing.T) {
	s := newStage(t)
	spec := s.spec("true >ran")
	spec.Environment = `echo $$ >"$STAGE/launcher"; ` + atGate
	s.supervise(spec)
	// The launcher goes on between the look at the jobs and the folder's new name.
	s.resident(fmt.Sprintf(`mv() {
		echo >"$STAGE/gate"
		while grep -q '^State:.[^ZX]' /proc/%d/status; do sleep 0.01; done
		command mv "$@"
	}
	`, s.awaitPid("launcher")) + shell.Command("close_folder", s.folder.path))
	if s.exists("ran") {
		t.Error("it ran")
	}
}

func TestATerminalThatIsClosedAsItsKeeperStartsLeavesNothing(t *testing.T) {
	s := newStage(t)
	spec := s.spec(`trap '' HUP; echo $$ >command; exec sleep 600`)
	// As during an exec, the keeper shows none of its arguments. The file is written
	// by another process, or one of our forks might hold it open when it is run.
	spec.Setsid = s.file("setsid")
	s.resident(`cat >"$STAGE/setsid" <<-'END' && chmod +x "$STAGE/setsid"
		#!/bin/sh
		SCRIPT=$3 TAG=$4 exec sh -c '` + atGate + `; exec setsid sh -c "$SCRIPT" "$TAG"'
		END`)
	terminal := NewTerminal(spec, s.folder, nil)
	_, wait := s.lead(terminal)

	gate := s.awaitGate()
	s.resident(impatient + stopScript(terminal.job.dir, 0))
	s.await("the stop", func() bool { return !s.alive(terminal.job) })
	s.must(gate.Close())
	wait()
	if s.exists("command") {
		t.Errorf("the command ran, as process %d", s.awaitPid("command"))
	}
}

func TestALateListOfATerminalsGroupsLosesNone(t *testing.T) {
	s := newStage(t)
	job, _ := s.supervise(s.spec(`setsid -f sh -c 'echo $$ >orphan; exec sleep 600' >/dev/null 2>&1; echo $$ >leader; exec sleep 600`))
	leader, orphan := s.awaitPid("leader"), s.awaitPid("orphan")
	s.must(os.WriteFile(job.dir+"/device", []byte("/dev/ttys001\n"), 0o600))
	note := func(groups ...any) string {
		return "listed='" + fmt.Sprint(groups...) + "'\n" + shell.Command("note_terminal", job.dir)
	}
	s.start(s.sh(`uname() { echo Darwin; }
		ps() { case $* in *' -t '*) echo "$listed" ;; *tpgid*) echo "$4" ;; *) command ps "$@" ;; esac; }
		` + ControlLibrary + TerminalLibrary + note(leader, orphan) + note(leader) + stopScript(job.dir, 0)))()
	s.awaitEnd(orphan)
}

func TestAPidThatIsInUseAfterItsCommandHasEndedIsAStrangers(t *testing.T) {
	s := newStage(t)
	job, _ := s.supervise(s.spec("echo $$ >command; exec sleep 600"))
	stranger := s.awaitPid("command")
	if !s.alive(job) {
		t.Error("a command that runs was not found")
	}
	s.must(os.WriteFile(job.dir+"/freed", nil, 0o600))
	// It shows no arguments, as during an exec.
	hook := fmt.Sprintf(`arguments_of() { [ "$1" = %d ] || tr '\0' ' ' <"/proc/$1/cmdline"; }`+"\n", stranger)
	if s.resident(hook+shell.Command("job_alive", job.dir)) != "" {
		t.Error("a stranger was taken for the command")
	}
}
