//go:build linux

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/machines"
)

const (
	crowdMachines, crowdWorkspaces = 100, 1000

	crowdRuns = 61
)

// compareCrowd times the calls of a service that knows one machine, and of one that knows many.
func compareCrowd(lab *timing.Lab, first, second *timing.Route) error {
	alone, aloneErr := newDesk(lab.Dir+"/alone", first)
	crowded, crowdedErr := newDesk(lab.Dir+"/crowded", second)
	if err := errors.Join(aloneErr, crowdedErr, addCrowd(filepath.Join(crowded.home, "dshremote"))); err != nil {
		return err
	}
	for _, d := range []*desk{&alone, &crowded} {
		service, err := serve.Start(timing.Program, d.home)
		if err != nil {
			return err
		}
		defer service.Close()
		if err := d.connect(service); err != nil {
			return err
		}
	}
	row := func(name string, do func(desk, int) (time.Duration, error), size int) timing.Row {
		return timing.Row{Name: name, Runs: crowdRuns,
			Baseline: func() (time.Duration, error) { return do(alone, size) },
			Ours:     func() (time.Duration, error) { return do(crowded, size) }}
	}
	return timing.Table("1 machine, on loopback", "100 machines, 1,000 workspaces",
		row("a command", desk.takeOutput, 1), row("read 4 KiB", desk.read, 4<<10), row("write 4 KiB", desk.write, 4<<10), row("list 10 files", desk.list, 10))
}

// addCrowd adds to the one machine and its workspace. Nothing connects to the others.
func addCrowd(stateDir string) error {
	registry, anchors := machines.Open(stateDir), anchor.Open(stateDir)
	var ids []string
	for n := 1; n < crowdMachines; n++ {
		m, err := registry.Add(machines.Machine{Name: fmt.Sprint("other", n), Destination: fmt.Sprintf("other%d.invalid", n)})
		if err != nil {
			return err
		}
		ids = append(ids, m.ID)
	}
	for n := 1; n < crowdWorkspaces; n++ {
		if _, err := anchors.Create(anchor.Place{Machine: ids[n%len(ids)], Path: fmt.Sprint("/srv/project", n)}); err != nil {
			return err
		}
	}
	return nil
}
