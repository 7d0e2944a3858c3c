//go:build linux

package jobs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

func TestAPidThatIsInUseAfterItsCommandHasEndedIsAStrangers(t *testing.T) {
	// One process stands for both the supervisor and the holder of the pid.
	tag := shell.NewTag()
	holder := exec.Command("/bin/sh", "-c", "echo; read -r _", tag)
	holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), holder.Wait() }()
	_, _ = output.Read(make([]byte, 1))

	job := t.TempDir()
	note := func(name string, words ...any) {
		if err := os.WriteFile(filepath.Join(job, name), fmt.Appendln(nil, words...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	alive := func() bool {
		said, err := exec.Command("/bin/sh", "-c", "mark='#'\n"+shell.Common+ControlLibrary+shell.Command("job_alive", job)).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(said), "#alive")
	}
	note("owner", holder.Process.Pid, tag)
	note("pid", holder.Process.Pid)
	if !alive() {
		t.Error("a command that runs was not found")
	}
	if note("freed"); alive() {
		t.Error("a stranger was taken for the command")
	}
}

func TestAPidIsCalledFreeOnlyOnceItsCommandHasEnded(t *testing.T) {
	for script, want := range map[string]bool{
		"true": true,
		`kill -KILL $PPID; until [ -s "$0/status" ]; do sleep 0.05; done`: false,
	} {
		job := New(Spec{Dir: "/", Program: "/bin/sh", Setsid: "setsid -f -w"}, &Folder{path: t.TempDir()}, nil)
		job.spec.Argv = []string{"/bin/sh", "-c", script, job.dir}
		if err := exec.Command("/bin/sh", "-c", "mark='#'\n"+shell.Common+SupervisorLibrary+job.supervision("")).Run(); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(job.dir + "/freed"); (err == nil) != want {
			t.Errorf("%s: %v", script, err)
		}
	}
}
