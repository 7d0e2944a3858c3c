//go:build linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
)

// silence is how long the soak's links may be quiet. It is short, to fit in more faults.
const silence = 3 * time.Second

// world is the service, its machines, and the count of what happened.
type world struct {
	t            *testing.T
	binary, home string
	machines     []*machine

	serviceMu sync.Mutex // held while the service is replaced
	current   *serve.Service

	mu      sync.Mutex
	tally   map[string]int
	slowest time.Duration
}

type machine struct {
	*testhost.Host
	serve.Workspace
	name  string
	relay *testhost.Relay

	answered atomic.Pointer[serve.Service] // the last one that it has answered
	failing  sync.Mutex                    // one fault at a time
	reported map[string]bool               // whether a command ran, where the service said; guarded by world.mu
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, home: t.TempDir(), tally: map[string]int{}}
	var err error
	w.binary, err = serve.Build(t.TempDir())
	w.must(err)
	sshConfig := filepath.Join(w.home, "ssh_config")
	w.must(os.WriteFile(sshConfig, fmt.Appendf(nil, "ServerAliveInterval 1\nServerAliveCountMax %d\n", silence/time.Second), 0o600))

	// Between them: SFTP and none, dash, bash and busybox, many channels and one.
	for number, kind := range []kinds.Kind{kinds.Debian, kinds.Bare, kinds.Small} {
		m := &machine{Host: testhost.New(t, kind.Config), name: kind.Name, reported: map[string]bool{}}
		m.RootSh(t, kind.RootSetup)
		m.Sh(t, "true >runs; echo needle >haystack")
		w.must(m.WriteFile(testhost.User, testhost.Project+"/shared", content(0, 100), 0o644))
		m.relay = testhost.NewRelay(t, m.Addr, 10*time.Millisecond)
		m.Workspace, err = serve.AddWorkspace(w.home, fmt.Sprint("m", number), m.Host, m.relay.Addr, sshConfig)
		w.must(err)
		w.machines = append(w.machines, m)
	}
	w.startService()
	t.Cleanup(func() { w.service().Kill() })
	return w
}

func (w *world) startService() {
	var err error
	w.current, err = serve.Start(w.binary, w.home, "--reconnect-wait=2m")
	w.must(err)
}

func (w *world) service() *serve.Service {
	w.serviceMu.Lock()
	defer w.serviceMu.Unlock()
	return w.current
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) count(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally[what]++
}

func (w *world) report(m *machine, command string, ran bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m.reported[command] = ran
}

// isTidy checks that the machine has no process, folder or staged file of ours.
func (m *machine) isTidy() error {
	processes, err := m.Processes(testhost.User)
	if err != nil || len(processes) > 0 {
		return fmt.Errorf("%s: processes are left: %.2000s (%w)", m.name, fmt.Sprint(processes), err)
	}
	left, err := m.Run(testhost.Root, "find /dev/shm /tmp /var/tmp /home /srv -name '*dshremote*' -o -name '*.tmpdir'")
	if err == nil && left != "" {
		err = fmt.Errorf("%s: files are left:\n%s", m.name, left)
	}
	return err
}
