//go:build linux

package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

const sleepers = "pgrep -ax sleep | grep -o 'sleep 60.' | sort"

// sleepInCLI starts a client that may be killed, and whose lease outlasts the test.
func (s *site) sleepInCLI(seconds string) *exec.Cmd {
	client := s.cliCommand("--lease=1h", "exec", "box:"+s.dir.Path, "--", "sleep", seconds)
	s.must(client.Start())
	s.t.Cleanup(func() { _ = client.Process.Kill(); _ = client.Wait() })
	s.awaitSh("pgrep -cxf 'sleep "+seconds+"' || true", "1\n")
	return client
}

func TestTheNextConnectionEndsWhatADeadClientLeftAndNothingElse(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.start(s.ctx(), s.command("sleep", "601"))
	s.awaitSh(sleepers, "sleep 601\n") // A later connection of ours would be the next one.
	s.sleepInCLI("602")
	dead := s.sleepInCLI("603")
	s.must(dead.Process.Kill())
	_ = dead.Wait()
	testhost.Eventually(t, func() error {
		jobs, err := s.Subprocess.Jobs(s.ctx(), s.dir.Machine)
		states := map[string]bool{}
		for _, job := range jobs {
			states[job.Command] = job.OnLease
		}
		if got := fmt.Sprint(states, err); got != "map[sleep 601:false sleep 602:false sleep 603:true] <nil>" {
			return fmt.Errorf("on lease: %s", got)
		}
		return nil
	})

	// In a copy of the state, no record is locked.
	elsewhere := *s
	elsewhere.stateDir = filepath.Join(t.TempDir(), "dshremote")
	s.must(os.CopyFS(elsewhere.stateDir, os.DirFS(s.stateDir)))
	elsewhere.prints("", "ls", "box:/srv/app")
	s.equal(s.sh("ls /dev/shm/dshremote-*/*/reaped 2>/dev/null || true"), "")
	s.equal(s.sh(sleepers), "sleep 601\nsleep 602\nsleep 603\n")

	s.prints("", "ls", "box:/srv/app")
	s.awaitSh(sleepers+"; ls /dev/shm/dshremote-* | wc -l", "sleep 601\nsleep 602\n2\n")
	records, err := os.ReadDir(filepath.Join(s.stateDir, "clients"))
	s.must(err)
	s.equal(len(records), 2)
}

func TestAClientThatClosesAfterACutStillEndsItsProcesses(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.must(s.run(s.command("bash", "-c", "sleep 600 >/dev/null 2>&1 &")).err)
	s.relay.Cut()
	s.awaitStatus(sshpool.Offline)
	s.must(s.Close())
	s.prints("", "ls", "box:/srv/app") // On a busy computer, the last try may take too long.
	s.awaitTidy()
}

func TestWhatWasDetachedOrIsNotOursLivesOn(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.must(s.run(s.command("bash", "-c", "nohup setsid sleep 601 >/dev/null 2>&1 & sleep 602 >/dev/null 2>&1 &")).err)
	// As if the pids of a job had been given to one of the user's own processes.
	s.sh(`setsid sleep 603 >/dev/null 2>&1 &
		cd /dev/shm/dshremote-*/*; mkdir job-REUSEDPIDS; cd job-REUSEDPIDS
		echo $! >pid; echo $! >out-relay; echo $! dshremote-ABCDEFGHIJKLMNOP >owner`)
	s.awaitSh(sleepers, "sleep 601\nsleep 602\nsleep 603\n")
	s.must(s.Close())
	s.awaitSh("ls /dev/shm; "+sleepers, "sleep 601\nsleep 603\n")
}

func TestJobsAreListedAndEnded(t *testing.T) {
	t.Parallel()
	for _, kind := range []kinds.Kind{kinds.Debian, kinds.Small, kinds.Mac} {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			s := siteOfKind(t, kind)
			s.complains(0, "Nothing is running", "jobs")
			s.equal(s.relay.Connections(), 0)

			command := s.command("sh", "-c", "echo ready; sleep 601; : \x1b[2J")
			command.Policy = provider.Policy{Mode: provider.ReadOnly}
			confined := s.start(s.ctx(), command)
			confined.awaitOutput("ready")
			s.must(s.run(s.command("sh", "-c", "sleep 602 >/dev/null 2>&1 &")).err)
			s.awaitSh(sleepers, "sleep 601\nsleep 602\n")

			table, _ := s.cli(0, "", "jobs")
			if strings.Count(table, "running") != 2 || !strings.Contains(table, "  sh -c echo ready; sleep 601") || !strings.Contains(table, "  sleep 602\n") ||
				strings.Contains(table, "\x1b") {
				t.Fatalf("the list is:\n%s", table)
			}
			var listed []provider.Job
			printed, _ := s.cli(0, "", "jobs", "box", "--json")
			s.must(json.Unmarshal([]byte(printed), &listed))
			s.complains(1, `runs no job "nope"`, "jobs", "box", "--end", "nope")
			s.complains(1, "needs the machine", "jobs", "--end", listed[0].ID)
			s.prints("", "jobs", "box", "--end", listed[0].ID+","+listed[1].ID)
			s.equal(s.sh(sleepers), "")
			s.equal(confined.wait().Code, 128+15)
			s.prints("[]\n", "jobs", "--json")
		})
	}
}
