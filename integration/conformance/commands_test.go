//go:build linux

package conformance

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// survivors lists which of the pids in the file "pids" still run.
const survivors = `for pid in $(cat pids); do if grep -qs '^State:.[^ZX]' /proc/$pid/status; then echo $pid; fi; done`

func TestCommands(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){
		"arguments, environment and folder arrive exactly": func(s *site) {
			words := []string{"", "a b", "it's", `"$HOME"`, "$(touch x)", "new\nline\n", `\`, "\xff\x81\x01", "*", "-n"}
			command := s.command(append([]string{"bash", "-c", `printf '<%s>' "$@" "$odd" "$job" "${HOME-unset}" "$PWD"; env | grep ^a.b`, "bash"}, words...)...)
			command.Env = map[string]string{"odd": "' \n$x", "job": "mine", "a.b": "dotted"}
			command.Unset = []string{"HOME"}
			got := s.run(command)
			s.must(got.err)
			s.equal(got.stdout, "<"+strings.Join(append(words, "' \n$x", "mine", "unset", s.dir.Path), "><")+">a.b=dotted\n")
		},
		"both streams carry any bytes": func(s *site) {
			content := noise(3 << 20)
			command := s.command("bash", "-c", "tee copy; cat copy >&2; exit 3")
			command.Stdin = strings.NewReader(content)
			got := s.run(command)
			s.must(got.err)
			s.equal(got.Code, 3)
			s.equal(got.stdout, content)
			s.equal(got.stderr, content)
		},
		"output beyond the spool's size is whole": func(s *site) {
			got := s.run(s.command("bash", "-c", "yes 123456789 | head -c 40000000; for i in $(seq 700); do echo $i >&2; done"))
			s.must(got.err)
			s.equal(got.stdout, strings.Repeat("123456789\n", 4_000_000))
			s.equal(strings.Count(got.stderr, "\n"), 700)
		},
		"a signal is no exit status": func(s *site) {
			for script, want := range map[string]provider.Exit{
				"exit 143": {Code: 143}, "exit 255": {Code: 255},
				"kill -TERM $$": {Code: 143, Signal: "SIGTERM"}, "kill -KILL 0": {Code: 137, Signal: "SIGKILL"},
			} {
				got := s.run(s.command("bash", "-c", script))
				s.must(got.err)
				got.Leftovers = nil
				s.equal(got.Exit, want)
				s.equal(got.stderr, "")
			}
		},
		"what cannot start says why": func(s *site) {
			s.sh("touch plain")
			s.fails(s.run(s.command("no-such-program")).err, provider.NoProgram, "does not exist")
			s.fails(s.run(s.command("./plain")).err, provider.NoProgram, "permission denied")
			s.fails(s.run(s.command("echo", "a\x00b")).err, provider.BadInput, "NUL")
			command := s.command("touch", s.file("ran").Path)
			command.Dir = s.file("missing").Place
			s.fails(s.run(command).err, provider.NoWorkingFolder, "does not exist")
			s.equal(s.sh("ls"), "plain\n")
		},
		"output is live, and a cancel ends the whole tree": func(s *site) {
			ctx, cancel := context.WithCancel(s.ctx())
			command := s.command("bash", "-c", `
				sleep 600 & echo $! >>pids
				setsid bash -c 'trap "" TERM; echo $$ >>pids; touch stubborn; exec sleep 600' >/dev/null 2>&1 &
				set -m; sleep 600 & echo $! $$ >>pids
				until [ -e stubborn ]; do sleep 0.02; done; echo ready; wait`)
			command.Grace = 300 * time.Millisecond
			job := s.start(ctx, command)
			job.awaitOutput("ready")
			cancel()
			got := job.wait()
			s.must(got.err)
			s.equal(got.Signal, "SIGTERM")
			s.must(got.Leftovers.Wait(s.ctx()))
			s.equal(s.sh("wc -w <pids; "+survivors), "4\n")
		},
		"a child that holds the pipes is not waited for past the grace": func(s *site) {
			command := s.command("bash", "-c", "sleep 600 & echo $! >pids; echo done; until [ -e seen ]; do sleep 0.02; done")
			command.Grace = 200 * time.Millisecond
			job := s.start(s.ctx(), command)
			job.awaitOutput("done")
			s.sh("touch seen")
			got := job.wait()
			s.must(got.err)
			s.equal(got.stdout, "done\n")
			s.equal(s.sh(survivors), s.sh("cat pids"))
			got.Leftovers.Terminate()
			s.must(got.Leftovers.Wait(s.ctx()))
			s.equal(s.sh(survivors), "")
		},
		"a command gets no descriptor of ours": func(s *site) {
			command := s.command("bash", "-c", `for fd in {3..40}; do [ /proc/$$/fd/$fd -ef /dev/null ] || readlink /proc/$$/fd/$fd; done; echo checked`)
			s.equal(s.run(command).stdout, "checked\n")
			command.Stdin = strings.NewReader("input")
			s.equal(s.run(command).stdout, "checked\n")
		},
		"a command can open its streams again, and gets no variable of ours": func(s *site) {
			command := s.command("sh", "-c", `echo out >/dev/stdout; echo "err$DSH_SCRIPT" >/dev/stderr`)
			command.Policy, command.Unset = provider.Policy{Mode: provider.ReadOnly}, []string{"PATH"}
			got := s.run(command)
			s.equal(fmt.Sprint(got.stdout, got.stderr, got.err), "out\nerr\n<nil>")
			command.Policy = provider.Unconfined
			s.equal(s.run(command).stdout, "out\n")
		},
		"a command is found only under its own name": func(s *site) {
			s.equal(s.run(s.command("bash", "-c", "pgrep -cf no-such-server-"+s.dir.Path)).stdout, "0\n")
		},
		"a script times out": func(s *site) {
			result, err := s.Bash.Run(s.ctx(), provider.Script{Command: s.command(), Text: "sleep 600", Timeout: 100 * time.Millisecond})
			s.must(err)
			s.equal(result.TimedOut, true)
			s.equal(result.Signal, "SIGTERM")
		},
		"the sandbox holds": func(s *site) {
			run := func(mode provider.Mode, text string) provider.BashResult {
				script := provider.Script{Command: s.command(), Text: text}
				script.Policy = provider.Policy{Mode: mode, Workspace: s.dir.Path}
				result, err := s.Bash.Run(s.ctx(), script)
				s.must(err)
				return result
			}
			facts, err := s.Prepare(s.ctx(), s.dir.Machine, false)
			s.must(err)
			// The imitation of Seatbelt denies in bubblewrap's words.
			recognised := facts.Confinement.Sandbox.Name != "Seatbelt"
			s.equal(run(provider.ReadOnly, "touch a").Denied, recognised)
			s.equal(run(provider.WorkspaceWrite, "touch /var/tmp/dshremote-sandbox").Denied, recognised)
			s.equal(run(provider.WorkspaceWrite, "for f in /dev/shm/dshremote-*/*/holder; do echo x >>$f && exit; done; exit 9").Code, 9)
			s.equal(run(provider.WorkspaceWrite, "touch b").Code, 0)
			s.equal(s.sh("ls; find /var/tmp -name dshremote-sandbox"), "b\n")
		},
	})
}

func TestMoreCommandsThanChannelsAllRun(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{SSHD: []string{"MaxSessions 4"}})
	var commands sync.WaitGroup
	for number := range 24 {
		commands.Go(func() {
			got := s.run(s.command("echo", fmt.Sprint(number)))
			s.equal(got.err, nil)
			s.equal(got.stdout, fmt.Sprintln(number))
		})
	}
	commands.Wait()
	s.must(s.Close())
	s.awaitTidy()
}

func TestAnAccountWithNoShellIsToldSo(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Shell: "/usr/sbin/nologin"})
	_, err := s.FS.ReadText(s.ctx(), s.file("f"))
	s.fails(err, provider.Unavailable, "This account is currently not available")
}

func TestInstallingWhatWasMissingTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.host.RootSh(t, "mv /usr/bin/bwrap /usr/bin/perl /usr/bin/rg /root")
	s.sh("echo needle >f")
	confined := s.command("touch", "ran")
	confined.Policy = provider.Policy{Mode: provider.WorkspaceWrite, Workspace: s.dir.Path}
	search := func() error {
		_, err := s.Subprocess.Ripgrep(s.ctx(), s.command("--json", "--regexp=needle"))
		return err
	}
	s.fails(s.run(confined).err, provider.SandboxUnavailable, "install bubblewrap")
	s.must(search())
	s.equal(s.sh("ls"), "f\n")

	s.host.RootSh(t, "mv /root/bwrap /root/rg /usr/bin")
	s.must(s.run(confined).err)
	s.must(search())
}

func TestWorkGoesOnAfterOurOwnShellsAndFolderAreRemoved(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.must(s.run(s.command("true")).err)
	// Or its release might be starting a resident shell amid the damage, for the next command to find.
	s.awaitSh("find /dev/shm -name owner", "")
	s.version(".")
	// Each is repeated, because the next command's supervisor may be starting.
	for _, damage := range []string{"while pkill -KILL -u dev -x sh; do :; done", "until rm -rf /dev/shm/dshremote-*; do :; done"} {
		s.host.RootSh(t, damage)
		s.must(s.run(s.command("bash", "-c", "echo once >>log")).err)
	}
	s.equal(s.sh("cat log"), "once\nonce\n")
}

func TestACommandThatFindsOurFolderFullSaysWhere(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.open(dshremote.Options{}) // A waiting supervisor would have some room to give back.
	s.version(".")
	s.host.RootSh(t, "mount -o remount,size=600k /dev/shm; cat /dev/zero >/dev/shm/filler || true")
	s.fails(s.run(s.command("touch", "ran")).err, provider.Unavailable, "did not run: if /dev/shm is full")
	s.equal(s.sh("ls"), "")
	s.host.RootSh(t, "rm /dev/shm/filler")
	s.must(s.run(s.command("true")).err)
}
