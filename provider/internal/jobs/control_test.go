//go:build linux

package jobs

import (
	"os"
	"os/exec"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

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
