//go:build linux

// Command servicebench measures the service's memory at rest, its time and peak memory
// for each kind of work at one size and at ten times that, and its calls among many machines.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
)

const megabyte = 1_000_000

// work is measured at size and at ten times size.
var works = []struct {
	name string
	size int
	do   func(d desk, size int) (time.Duration, error)
}{
	{"Take N MB of output", 100, func(d desk, size int) (time.Duration, error) { return d.takeOutput(size * megabyte) }},
	{"Read a file of N MB", 200, func(d desk, size int) (time.Duration, error) { return d.read(size * megabyte) }},
	{"Write a file of N MB", 200, func(d desk, size int) (time.Duration, error) { return d.write(size * megabyte) }},
	{"Edit a file of N MB", 1, func(d desk, size int) (time.Duration, error) { return d.edit(size * megabyte) }},
	{"List N files", 10_000, desk.list},
	{"Run N commands at once", 20, desk.runAtOnce},
}

func main() { timing.Main(run) }

func run(lab *timing.Lab) error {
	var desks []desk
	for number := range 3 {
		route, err := lab.Start(fmt.Sprint("m", number), 0, testhost.Config{}, "")
		if err != nil {
			return err
		}
		d, err := newDesk(lab.Dir+"/three", route)
		if err != nil {
			return err
		}
		desks = append(desks, d)
	}

	_, idle, err := measure(desks, func(desk) (time.Duration, error) { return 0, nil })
	if err != nil {
		return err
	}
	fmt.Printf("\nThe service, idle with 3 machines: %d MB\n\n", idle/megabyte)
	fmt.Println("| Work, on loopback | N | Time | Peak | N | Time | Peak | Time grows |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, work := range works {
		row := "| " + work.name + " |"
		var times [2]time.Duration
		for at, size := range []int{work.size, 10 * work.size} {
			took, peak, err := measure(desks, func(d desk) (time.Duration, error) { return work.do(d, size) })
			if err != nil {
				return fmt.Errorf("%s: %w", work.name, err)
			}
			row, times[at] = row+fmt.Sprintf(" %d | %.2f s | %d MB |", size, took.Seconds(), peak/megabyte), took
		}
		fmt.Printf("%s %.1f× |\n", row, timing.Ratio(times[1], times[0]))
	}
	return compareCrowd(lab, desks[1].route, desks[2].route)
}

// measure has a new service run a command on each machine, and then do the work on the first.
// The peak is of its resident set.
func measure(desks []desk, do func(desk) (time.Duration, error)) (took time.Duration, peak int64, err error) {
	service, err := serve.Start(timing.Program, desks[0].home)
	if err != nil {
		return 0, 0, err
	}
	defer service.Close()
	for at := range desks {
		if err := desks[at].connect(service); err != nil {
			return 0, 0, err
		}
	}
	if took, err = do(desks[0]); err != nil {
		return 0, 0, err
	}
	if peak, err = service.PeakMemory(); err == nil {
		err = desks[0].sh("rm -rf ./*")
	}
	return took, peak, err
}

func newDesk(home string, route *timing.Route) (desk, error) {
	workspace, err := serve.AddWorkspace(home, route.Record.Name, route.Host, route.Addr, os.DevNull)
	return desk{home: home, route: route, workspace: workspace}, err
}
