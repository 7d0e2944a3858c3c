//go:build linux

package parity

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

var oracleOnly = flag.Bool("oracle-only", false, "compare stock DSH with itself, to check that a script is deterministic")

var kit *dsh.Kit

func TestMain(m *testing.M) {
	var err error
	if kit, err = dsh.NewKit(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer kit.Close()
	m.Run()
}

type call = model.Call

// Short names keep a script's lines readable.
var (
	read, readImage, write, edit, editor = model.Read, model.ReadImage, model.Write, model.Edit, model.Editor
	glob, grep, bash, background         = model.Glob, model.Grep, model.Bash, model.Background
	jobOutput, jobWait, jobKill, jobList = model.JobOutput, model.JobWait, model.JobKill, model.JobList
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks that text holds each want. A want that starts with "!" must be absent.
func expect(t *testing.T, what any, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		needle, absent := strings.CutPrefix(want, "!")
		if strings.Contains(text, needle) == absent {
			t.Errorf("%v\nwant %q in:\n%.1500s", what, want, text)
		}
	}
}

func newClient(t *testing.T) *dsh.Client {
	t.Helper()
	client, err := kit.BootClient()
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// agent is one DSH, driven by a test.
type agent struct {
	*dsh.Agent
	t *testing.T
}

func start(t *testing.T, in *dsh.Install, opts dsh.Options) agent {
	t.Helper()
	a, err := in.Start(opts)
	check(t, err)
	t.Cleanup(func() {
		if output := a.Close(); t.Failed() {
			t.Logf("DSH in %s printed: %s", opts.Dir, output)
		}
	})
	return agent{a, t}
}

// do makes a call and checks its result with expect.
func (a agent) do(call model.Call, wants ...string) string {
	a.t.Helper()
	turn, err := a.Step(call)
	check(a.t, err)
	expect(a.t, call, turn.Results[0], wants...)
	return turn.Results[0]
}

// eventually repeats a call until its result holds want.
func (a agent) eventually(call model.Call, want string) {
	a.t.Helper()
	testhost.Eventually(a.t, func() error {
		if result := a.do(call); !strings.Contains(result, want) {
			return fmt.Errorf("%v never showed %q; last: %s", call, want, result)
		}
		return nil
	})
}

// neverSaw checks that no request to the model held any of the texts.
func (a agent) neverSaw(texts ...string) {
	a.t.Helper()
	requests := a.Model.Requests()
	for _, text := range texts {
		for _, body := range requests {
			if before, after, found := strings.Cut(string(body), text); found {
				a.t.Errorf("the model saw %q: …%s%s%.200s…", text, before[max(0, len(before)-200):], text, after)
				break
			}
		}
	}
}

// awaitNoProcess waits until an account runs nothing whose command line holds text.
func awaitNoProcess(t *testing.T, m *testhost.Machine, account, text string) {
	t.Helper()
	testhost.Eventually(t, func() error {
		if left := processes(t, m, account, text); len(left) > 0 {
			return fmt.Errorf("processes of %s are left: %.600s", account, fmt.Sprint(left))
		}
		return nil
	})
}

func processes(t *testing.T, m *testhost.Machine, account, text string) []testhost.Process {
	t.Helper()
	all, err := m.Processes(account)
	check(t, err)
	var found []testhost.Process
	for _, process := range all {
		if strings.Contains(process.Command, text) {
			found = append(found, process)
		}
	}
	return found
}

// awaitFile waits until a command on the machine has made a file.
func awaitFile(t *testing.T, m *testhost.Machine, name string) {
	t.Helper()
	testhost.Eventually(t, func() error {
		_, err := os.Lstat(m.Path(name))
		return err
	})
}
