//go:build linux

// Command cpbench times dshremote cp beside scp, and a keystroke of "@".
// docs/files-and-ports.md explains the method.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
)

const (
	// scp takes several round trips for each file, and so over ten minutes for the whole tree. It gets one of its folders.
	folders, filesEach = 200, 25

	makeFiles = `head -c 256M /dev/urandom >large; truncate -s 2G huge
for folder in $(seq %d); do mkdir -p many/$folder; head -c $((%d * 4096)) /dev/urandom | split -b 4096 - many/$folder/; done`
)

// bench is two routes to one machine, and the lab's folder. Both hold files of the same names and sizes.
type bench struct {
	*timing.Lab
	near, far *timing.Route
}

// way is a direction on a route.
type way struct {
	*timing.Route
	up bool
}

func main() { timing.Main(run) }

func run(lab *timing.Lab) (err error) {
	b, setup := bench{Lab: lab}, fmt.Sprintf(makeFiles, folders, filesEach)
	if b.near, err = lab.Start("near", 0, testhost.Config{}, setup); err != nil {
		return err
	}
	if b.far, err = lab.Route("far", timing.RTT, b.near.Host); err != nil {
		return err
	}
	if _, err := b.here(setup); err != nil {
		return err
	}
	for _, part := range []func() error{b.besideSCP, b.memory, b.smallCalls, b.keystrokes} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) here(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.Dir
	output, _, err := timing.Output(cmd)
	return string(output), err
}

func (b bench) there(script string) (string, error) { return b.near.Run(testhost.User, script) }

func bothWays(route *timing.Route) []way { return []way{{route, true}, {route, false}} }

func (w way) String() string {
	if w.up {
		return "to the machine"
	}
	return "from it"
}

// ends names a copy of name as "copy" on the other side.
func (b bench) ends(name string, w way) (source, destination string) {
	project := w.Record.Name + ":" + testhost.Project
	if w.up {
		return b.Dir + "/" + name, project + "/copy"
	}
	return project + "/" + name, b.Dir + "/copy"
}

// checkCopy compares the copy with its source, and removes it.
func (b bench) checkCopy(name string, w way) error {
	const sum = `find %s -type f | sort | xargs cat | cksum`
	atSource, atDestination := b.there, b.here
	if w.up {
		atSource, atDestination = b.here, b.there
	}
	want, sourceErr := atSource(fmt.Sprintf(sum, name))
	got, copyErr := atDestination(fmt.Sprintf(sum, "copy") + "; rm -r copy")
	if err := errors.Join(sourceErr, copyErr); err != nil || got == want {
		return err
	}
	return fmt.Errorf("the copy of %s %s is wrong", name, w)
}

func (b bench) cp(source, destination string) *exec.Cmd {
	return b.CLI("cp", "-r", source, destination)
}

func (b bench) scp(source, destination string) *exec.Cmd {
	return exec.Command("scp", "-qrpF", b.SSHConfig(), source, destination)
}

func (b bench) copying(program func(source, destination string) *exec.Cmd, name string, w way) timing.Work {
	return func() (time.Duration, error) {
		_, took, err := timing.Output(program(b.ends(name, w)))
		if err != nil {
			return 0, err
		}
		return took, b.checkCopy(name, w)
	}
}

// scpOfTree is scp's time for one file, plus what each further file of one folder adds, for all files.
func (b bench) scpOfTree(w way) timing.Work {
	return func() (time.Duration, error) {
		times, err := timing.Compare(1, b.copying(b.scp, "many/1/aa", w), b.copying(b.scp, "many/1", w))
		if err != nil {
			return 0, err
		}
		return times[0] + (times[1]-times[0])/(filesEach-1)*(folders*filesEach-1), nil
	}
}

func (b bench) besideSCP() error {
	var rows []timing.Row
	add := func(title string, runs int, name string, w way, baseline timing.Work) {
		rows = append(rows, timing.Row{Name: title + ", " + w.String(), Runs: runs, Baseline: baseline, Ours: b.copying(b.cp, name, w)})
	}
	for _, w := range bothWays(b.near) {
		add("256 MiB on loopback", 3, "large", w, b.copying(b.scp, "large", w))
	}
	for _, w := range bothWays(b.far) {
		add("256 MiB at 40 ms", 2, "large", w, b.copying(b.scp, "large", w))
	}
	for _, w := range bothWays(b.far) {
		add("5,000 files of 4 KiB at 40 ms", 1, "many", w, b.scpOfTree(w))
	}
	return timing.Table("scp", "dshremote cp", rows...)
}

func (b bench) memory() error {
	fmt.Println("\n| Copy of 2 GiB | Peak memory, MiB |\n|---|---:|")
	for _, w := range bothWays(b.near) {
		cmd := b.cp(b.ends("huge", w))
		cmd.Stderr = os.Stderr
		if err := cmd.Start(); err != nil {
			return err
		}
		// Its rusage would not do: that starts at its parent's size.
		peakKiB := 0
		for running := true; running; time.Sleep(10 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			var rest string
			_, rest, running = strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(rest, &peakKiB)
		}
		if err := errors.Join(cmd.Wait(), b.checkCopy("huge", w)); err != nil {
			return err
		}
		fmt.Printf("| %s | %d |\n", w, peakKiB>>10)
	}
	return nil
}
