package machines

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func add(t *testing.T, r *Registry, m Machine) Machine {
	t.Helper()
	m, err := r.Add(m)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOnlyTheSamePlaceResumes(t *testing.T) {
	r := Open(t.TempDir())
	old := add(t, r, Machine{Name: "box", Destination: "me@host:22"})
	if _, err := r.Remove("BOX"); err != nil {
		t.Fatal(err)
	}
	add(t, r, Machine{Name: "box", Destination: "me@elsewhere"})
	add(t, r, Machine{Name: "root", Destination: "root@host"})
	add(t, r, Machine{Name: "behind", Destination: "me@host", Jump: []string{"gate"}})

	_, err := r.ByID(old.ID)
	gone, isGone := errors.AsType[*NotConfiguredError](err)
	if !isGone || gone.Removed.Name != "box" || !strings.Contains(err.Error(), "machine is no longer configured") {
		t.Fatalf("got %v", err)
	}
	// The old name is taken, so the advice must use another.
	if want := "`dshremote machine add box-2 me@host:22`"; !strings.Contains(err.Error(), want) {
		t.Errorf("want %s in: %v", want, err)
	}
	if again := add(t, r, Machine{Name: "renamed", Destination: "me@HOST"}); again.ID != old.ID {
		t.Errorf("id is %s, want %s", again.ID, old.ID)
	}
}

func TestSameNameAndDestinationResumeUnlessTheRouteContradicts(t *testing.T) {
	for _, c := range []struct {
		again   Machine
		resumes bool
	}{
		{Machine{}, true},
		{Machine{Jump: []string{"gate"}, Options: []string{"ConnectTimeout=5"}}, true},
		{Machine{Jump: []string{"other-gate"}}, false},
		{Machine{SSHConfig: "/another"}, false},
	} {
		r := Open(t.TempDir())
		old := add(t, r, Machine{Name: "box", Destination: "me@host", Jump: []string{"gate"}, SSHConfig: "/config"})
		if _, err := r.Remove("box"); err != nil {
			t.Fatal(err)
		}
		c.again.Name, c.again.Destination = "box", "me@host"
		if resumed := add(t, r, c.again).ID == old.ID; resumed != c.resumes {
			t.Errorf("%s resumed: %v", c.again.AddCommand(), resumed)
		}
	}
}

func TestLookupSeesAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := Open(dir), Open(dir)
	m := add(t, theirs, Machine{Name: "box", Destination: "host:10"})
	hourAgo := time.Now().Add(-time.Hour)
	if err := os.Chtimes(filepath.Join(dir, "machines.json"), hourAgo, hourAgo); err != nil {
		t.Fatal(err)
	}
	for port := 10; port < 30; port++ {
		if got, err := ours.ByID(m.ID); err != nil || got.Destination != fmt.Sprint("host:", port) {
			t.Fatalf("got %v, %v; want port %d", got, err, port)
		}
		if _, err := theirs.Edit("box", func(m *Machine) error { m.Destination = fmt.Sprint("host:", port+1); return nil }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestParallelWritersLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if _, err := Open(dir).Add(Machine{Name: fmt.Sprint("box", i), Destination: "host"}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if list, err := Open(dir).List(); len(list) != 20 {
		t.Errorf("got %d machines, %v", len(list), err)
	}
}

func TestEditingAJumpHostChangesTheSettingsBehindIt(t *testing.T) {
	r := Open(t.TempDir())
	add(t, r, Machine{Name: "gate", Destination: "old"})
	box := add(t, r, Machine{Name: "box", Destination: "host", Jump: []string{"gate"}})
	before := r.Settings(box)
	if _, err := r.Edit("gate", func(m *Machine) error { m.Destination = "new"; return nil }); err != nil || r.Settings(box) == before {
		t.Errorf("the settings are unchanged (%v)", err)
	}
}

func TestEveryNameGivesAPortableID(t *testing.T) {
	portable := regexp.MustCompile(`^[a-z0-9][a-z0-9-]{6,30}$`)
	rapid.Check(t, func(t *rapid.T) {
		if id := newID(rapid.String().Draw(t, "name")); !portable.MatchString(id) {
			t.Fatalf("got %q", id)
		}
	})
}
