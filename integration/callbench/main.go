//go:build linux

// Command callbench times single calls through the Go API and the CLI, beside
// OpenSSH's client. docs/benchmarks.md explains the method.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/provider"
)

const (
	// A run of the CLI, or one that moves much, takes far longer than a warm call.
	manyRuns, someRuns, fewRuns = 21, 5, 3

	files = 10_000
	many  = testhost.Project + "/many"
)

// work is one job, as a line for ssh, as arguments of the CLI, and as a call.
type work struct {
	name  string
	runs  int
	input []byte

	line string
	args []string
	call func(ctx context.Context, output *bytes.Buffer) error

	// right judges the output of any of the three. ours is false for ssh.
	right func(output []byte, ours bool) bool
}

type bench struct {
	*timing.Lab
	box *timing.Route
}

func main() { timing.Main(run) }

func run(lab *timing.Lab) error {
	rg, err := lab.Ripgrep()
	if err != nil {
		return err
	}
	box, err := lab.Start("box", timing.RTT, testhost.Config{Programs: map[string]string{"rg": rg}},
		fmt.Sprintf("mkdir many; cd many; seq %d | xargs touch; echo needle >77", files))
	if err != nil {
		return err
	}
	b := bench{lab, box}
	small, large := random(4<<10), random(32<<20)
	master, err := box.Master()
	if err = errors.Join(err, b.put(small), b.put(large)); err != nil {
		return err
	}
	if _, err := lab.Client.AddWorkspace(context.Background(), box.Place(testhost.Project)); err != nil {
		return err
	}

	var warm, cold []timing.Row
	for _, w := range []work{
		b.running(), b.reading("4 KiB", manyRuns, small), b.writing("4 KiB", manyRuns, bytes.Clone(small)),
		b.reading("32 MiB", fewRuns, large), b.writing("32 MiB", fewRuns, bytes.Clone(large)), b.listing(),
	} {
		warm = append(warm, timing.Row{Name: w.name, Runs: w.runs, Baseline: w.through(func() *exec.Cmd { return master(w.line) }, false), Ours: w.called})
		cold = append(cold, b.loggingIn(w))
	}
	// With no pause between them, commands must also wait for the next warm shell.
	warm = append(warm, timing.Row{Name: "ten commands in a row", Runs: someRuns, Baseline: tenTimes(warm[0].Baseline), Ours: tenTimes(warm[0].Ours)})
	cold = append(cold, b.loggingIn(searching("grep", "needle", "rg needle")), b.loggingIn(searching("glob", "77", "rg --files -g 77")))
	if err := timing.Table("ssh with ControlMaster, at 40 ms", "Go API", warm...); err != nil {
		return err
	}
	return timing.Table("ssh, at 40 ms", "CLI", cold...)
}

func (b bench) loggingIn(w work) timing.Row {
	return timing.Row{Name: w.name, Runs: min(w.runs, someRuns),
		Baseline: w.through(func() *exec.Cmd { return b.box.SSH(w.line) }, false),
		Ours:     w.through(func() *exec.Cmd { return b.CLI(w.args...) }, true)}
}

func tenTimes(once timing.Work) timing.Work {
	return func() (total time.Duration, err error) {
		for range 10 {
			took, err := once()
			if err != nil {
				return 0, err
			}
			total += took
		}
		return total, nil
	}
}

func random(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content)
	return content
}

func pathOf(kind string, content []byte) string {
	return testhost.Project + "/" + kind + strconv.Itoa(len(content))
}

func (b bench) put(content []byte) error {
	return b.box.WriteFile(testhost.User, pathOf("given", content), string(content), 0o644)
}

func (b bench) target(path string) provider.Target { return provider.Target{Place: b.box.Place(path)} }

func (b bench) running() work {
	return work{
		name: "run `uname -n`", runs: manyRuns, line: "uname -n", args: []string{"exec", "box:" + testhost.Project, "--", "uname", "-n"},
		call: func(ctx context.Context, output *bytes.Buffer) error {
			_, err := b.Client.Subprocess.Run(ctx, provider.Command{
				Dir: b.box.Place(testhost.Project), Argv: []string{"uname", "-n"}, Policy: provider.Unconfined, Stdout: output,
			})
			return err
		},
		right: func(output []byte, _ bool) bool { return string(output) == "far\n" },
	}
}

func (b bench) reading(size string, runs int, content []byte) work {
	path := pathOf("given", content)
	return work{
		name: "read " + size, runs: runs, line: "cat " + path, args: []string{"read", "box:" + path},
		call: func(ctx context.Context, output *bytes.Buffer) error {
			return b.Client.FS.Read(ctx, b.target(path), output)
		},
		right: func(output []byte, _ bool) bool { return bytes.Equal(output, content) },
	}
}

// writing gives ssh a file of its own, or each of our saves would first find the file changed.
func (b bench) writing(size string, runs int, content []byte) work {
	paths := map[bool]string{true: pathOf("ours", content), false: pathOf("theirs", content)}
	return work{
		name: "write " + size, runs: runs, input: content, line: "cat >" + paths[false], args: []string{"write", "box:" + paths[true]},
		call: func(ctx context.Context, _ *bytes.Buffer) error {
			_, err := b.Client.FS.Write(ctx, b.target(paths[true]), bytes.NewReader(content), provider.WriteOptions{Policy: provider.Unconfined})
			return err
		},
		right: func(_ []byte, ours bool) bool {
			saved, err := b.box.ReadFile(paths[ours])
			return err == nil && saved == string(content)
		},
	}
}

func (b bench) listing() work {
	return work{
		name: "list 10,000 files", runs: someRuns, line: "ls -l " + many, args: []string{"ls", "box:" + many},
		call: func(ctx context.Context, output *bytes.Buffer) error {
			entries, err := b.Client.FS.ListDir(ctx, b.target(many))
			for _, entry := range entries {
				output.WriteString(entry.Name + "\n")
			}
			return err
		},
		right: func(output []byte, _ bool) bool {
			return bytes.Count(output, []byte("\n"))-bytes.Count(output, []byte("total ")) == files
		},
	}
}

// searching has no call: the agent's steps and searchbench time that.
func searching(command, pattern, line string) work {
	return work{
		name: command + " in 10,000 files", runs: someRuns, line: "cd " + many + " && " + line + " .", args: []string{command, pattern, "box:" + many},
		right: func(output []byte, _ bool) bool {
			return bytes.Count(output, []byte("\n")) == 1 && bytes.HasPrefix(bytes.TrimPrefix(output, []byte("./")), []byte("77"))
		},
	}
}

// renewInput makes it differ from the last, so that a save that did nothing would show.
func (w work) renewInput() { copy(w.input, rand.Text()) }

func (w work) through(program func() *exec.Cmd, ours bool) timing.Work {
	return func() (time.Duration, error) {
		cmd := program()
		if w.renewInput(); w.input != nil {
			cmd.Stdin = bytes.NewReader(w.input)
		}
		output, took, err := timing.Output(cmd)
		return took, w.judge(output, ours, err)
	}
}

func (w work) called() (time.Duration, error) {
	var output bytes.Buffer
	w.renewInput()
	took, err := timing.Time(func() error { return w.call(context.Background(), &output) })
	return took, w.judge(output.Bytes(), true, err)
}

func (w work) judge(output []byte, ours bool, err error) error {
	if err == nil && !w.right(output, ours) {
		return fmt.Errorf("a wrong result, with the output %.100q", output)
	}
	return err
}
