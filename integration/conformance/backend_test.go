//go:build linux

package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

// binary is the CLI, built with the race detector off, as it is shipped.
var binary string

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "conformance-")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(scratch, "dshremote")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/dshremote").CombinedOutput(); err != nil {
		panic(string(output))
	}
	// Keep the user's ssh_config, keys and agent out of it.
	_ = os.Setenv("HOME", scratch)
	_ = os.Unsetenv("SSH_AUTH_SOCK")
	// Local commands would inherit an ignored signal, as under nohup, but not a handler.
	for _, number := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(number) {
			signal.Notify(make(chan os.Signal, 1), number)
		}
	}
	installWSL(scratch)
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// site is a client and an empty folder to work in.
type site struct {
	*dshremote.Client
	t   *testing.T
	dir provider.Place

	// These are nil for the local backend.
	host  *testhost.Host
	relay *testhost.Relay

	stateDir string
}

func localSite(t *testing.T) *site {
	s := &site{t: t, stateDir: t.TempDir(), dir: provider.Place{Path: t.TempDir()}}
	s.open(dshremote.Options{})
	return s
}

func remoteSite(t *testing.T, config testhost.Config) *site {
	s := &site{t: t, stateDir: filepath.Join(t.TempDir(), "dshremote"), host: testhost.New(t, config)}
	s.relay = testhost.NewRelay(t, s.host.Addr, 0)
	s.open(dshremote.Options{WarmShells: 2})
	machine, err := s.Machines.Add(machines.Machine{
		Name: "box", Destination: s.host.Login + "@" + s.relay.Addr, Identities: []string{s.host.IdentityFile}, SSHConfig: os.DevNull,
	})
	s.must(err)
	s.dir = provider.Place{Machine: machine.ID, Path: testhost.Project}
	return s
}

func siteOfKind(t *testing.T, kind kinds.Kind) *site {
	if kind.WSL {
		return distroSite(t, kind)
	}
	s := remoteSite(t, kind.Config)
	s.host.RootSh(t, kind.RootSetup)
	if kind.OneConnection {
		_, err := s.FS.Stat(s.ctx(), s.file("."))
		s.must(err)
		s.relay.Refuse()
	}
	return s
}

func (s *site) open(options dshremote.Options) {
	options.StateDir = s.stateDir
	client := dshremote.Open(options)
	s.Client = client
	s.t.Cleanup(func() { _ = client.Close() })
}

// onEveryBackend runs each case in a fresh folder on each backend.
func onEveryBackend(t *testing.T, cases map[string]func(*site)) {
	backends := map[string]func(*testing.T) *site{"local": localSite}
	for _, kind := range kinds.All {
		backends[kind.Name] = func(t *testing.T) *site { return siteOfKind(t, kind) }
	}
	for name, start := range backends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shared := start(t)
			for name, run := range cases {
				t.Run(name, func(t *testing.T) {
					s := *shared
					s.t = t
					s.dir.Path = strings.TrimSpace(s.sh(`mktemp -d "$PWD/case.XXXXXX"`))
					run(&s)
				})
			}
		})
	}
}

// sh runs a script in the folder, behind the providers' back.
func (s *site) sh(script string) string {
	s.t.Helper()
	output, err := s.trySh(script)
	s.must(err)
	return output
}

func (s *site) trySh(script string) (string, error) {
	script = fmt.Sprintf("cd '%s'; %s", s.dir.Path, script)
	if s.host != nil {
		return s.host.Run(testhost.User, script)
	}
	output, err := exec.Command("sh", "-ec", script).Output()
	return string(output), err
}

func (s *site) ctx() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	s.t.Cleanup(cancel)
	return ctx
}

func (s *site) file(name string) provider.Target {
	if !path.IsAbs(name) {
		name = path.Join(s.dir.Path, name)
	}
	return provider.Target{Machine: s.dir.Machine, Path: name}
}

func (s *site) write(name, content string, guard provider.Guard) (provider.Written, error) {
	return s.FS.Write(s.ctx(), s.file(name), strings.NewReader(content), provider.WriteOptions{Policy: provider.Unconfined, Guard: guard, BeforeLimit: 10 << 20})
}

func (s *site) version(name string) string {
	s.t.Helper()
	info, err := s.FS.Stat(s.ctx(), s.file(name))
	s.must(err)
	return info.Version
}

func (s *site) command(argv ...string) provider.Command {
	return provider.Command{Dir: s.dir, Argv: argv, Policy: provider.Unconfined}
}

// outcome is a finished command.
type outcome struct {
	provider.Exit
	stdout, stderr string
	err            error
}

func (s *site) run(command provider.Command) outcome {
	return s.start(s.ctx(), command).wait()
}

// running is a command under way.
type running struct {
	t              *testing.T
	stdout, stderr liveBuffer
	done           chan outcome
}

func (s *site) start(ctx context.Context, command provider.Command) *running {
	r := &running{t: s.t, done: make(chan outcome, 1)}
	command.Stdout, command.Stderr = &r.stdout, &r.stderr
	go func() {
		exit, err := s.Subprocess.Run(ctx, command)
		r.done <- outcome{exit, r.stdout.String(), r.stderr.String(), err}
	}()
	return r
}

func (r *running) wait() outcome { return <-r.done }

func (r *running) awaitOutput(text string) {
	r.t.Helper()
	testhost.Eventually(r.t, func() error {
		if !strings.Contains(r.stdout.String(), text) {
			return fmt.Errorf("no %q in %q yet; stderr has %q", text, r.stdout.String(), r.stderr.String())
		}
		return nil
	})
}

type liveBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *liveBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *liveBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) fails(err error, code provider.Code, words string) {
	s.t.Helper()
	if provider.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		s.t.Errorf("got %s: %v; want %s with %q", provider.CodeOf(err), err, code, words)
	}
}

func (s *site) equal(got, want any) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got %.300q, want %.300q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// awaitSh waits until a script succeeds and prints want. It may fail meanwhile, as find does if a folder vanishes.
func (s *site) awaitSh(script, want string) {
	s.t.Helper()
	testhost.Eventually(s.t, func() error {
		got, err := s.trySh(script)
		if err == nil && got != want {
			err = errors.New(script + " printed " + got)
		}
		return err
	})
}

// awaitTidy waits until the machine has no process or folder of ours.
func (s *site) awaitTidy() {
	s.t.Helper()
	s.awaitSh(`find /dev/shm /var/tmp /tmp ~ -name '*dshremote*'; pgrep -au "$(id -u)" '^(sh|dd|tee|cat|sleep)$' | grep -v "^$$ " | grep -v pgrep || true`, "")
}
