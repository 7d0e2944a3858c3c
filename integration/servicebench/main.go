//go:build linux

// Command servicebench measures the service's memory at rest, and its time and
// peak memory for each kind of work at one size and at ten times that.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

const megabyte = 1_000_000

// work is measured at size and at ten times size. setup runs on the machine, with the size as its argument.
type work struct {
	name  string
	size  int
	setup string
	do    func(b *bench, size int) error
}

var works = []work{
	{"Take N MB of output", 100, "", func(b *bench, size int) error {
		return b.expectBytes(size*megabyte, script(fmt.Sprint("head -c ", size*megabyte, " /dev/zero")))
	}},
	{"Read a file of N MB", 20, "yes | head -c %d000000 >file", func(b *bench, size int) error {
		return b.expectBytes(size*megabyte, b.onFile("read", "file"))
	}},
	{"Write a file of N MB", 20, "", func(b *bench, size int) error {
		call := b.onFile("write", "file")
		call.Body = strings.Repeat("y\n", size*megabyte/2)
		return b.do(b.workspaces[0], call)
	}},
	{"Edit a file of N MB", 1, "{ echo old; yes | head -c %d000000; } >file", func(b *bench, _ int) error {
		call := b.onFile("edit", "file")
		call.Arguments["edit"] = provider.Edit{Old: "old", New: "new"}
		return b.do(b.workspaces[0], call)
	}},
	{"List N files", 10_000, "mkdir dir; cd dir; seq %d | xargs touch", func(b *bench, _ int) error {
		return b.do(b.workspaces[0], b.onFile("list", "dir"))
	}},
	{"Run N commands at once", 20, "", func(b *bench, size int) error {
		var commands errgroup.Group
		for range size {
			commands.Go(func() error { return b.expectBytes(1, script("sleep 1; echo")) })
		}
		return commands.Wait()
	}},
}

type bench struct {
	binary, home string
	hosts        []*testhost.Host
	workspaces   []serve.Workspace
	service      *serve.Service
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	b := &bench{}
	if b.home, err = os.MkdirTemp("", "servicebench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.home)
	if b.binary, err = serve.Build(filepath.Join(b.home, "bin")); err != nil {
		return err
	}
	for number := range 3 {
		host, err := testhost.Start(testhost.Config{})
		if err != nil {
			return err
		}
		defer host.Close()
		workspace, err := serve.AddWorkspace(b.home, fmt.Sprint("m", number), host, host.Addr, os.DevNull)
		if err != nil {
			return err
		}
		b.hosts, b.workspaces = append(b.hosts, host), append(b.workspaces, workspace)
	}

	_, idle, err := b.measure(work{do: func(*bench, int) error { return nil }}, 0)
	if err != nil {
		return err
	}
	fmt.Printf("\nThe service, idle with 3 machines: %d MB\n\n", idle/megabyte)
	fmt.Println("| Work, on loopback | N | Time | Peak | N | Time | Peak |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, each := range works {
		row := "| " + each.name + " |"
		for _, size := range []int{each.size, 10 * each.size} {
			took, peak, err := b.measure(each, size)
			if err != nil {
				return fmt.Errorf("%s: %w", each.name, err)
			}
			row += fmt.Sprintf(" %d | %.2f s | %d MB |", size, took.Seconds(), peak/megabyte)
		}
		fmt.Println(row)
	}
	return nil
}

// measure uses a new service, which has run a command on each machine. The peak is of its resident set.
func (b *bench) measure(w work, size int) (took time.Duration, peak int64, err error) {
	setup := "rm -rf file dir\n"
	if w.setup != "" {
		setup += fmt.Sprintf(w.setup, size)
	}
	if _, err := b.hosts[0].Run(testhost.User, setup); err != nil {
		return 0, 0, err
	}
	if b.service, err = serve.Start(b.binary, b.home); err != nil {
		return 0, 0, err
	}
	defer b.service.Close()
	for _, workspace := range b.workspaces {
		if err := errors.Join(b.do(workspace, serve.Call{Operation: "prepare", Arguments: map[string]any{}}), b.do(workspace, script("true"))); err != nil {
			return 0, 0, err
		}
	}
	start := time.Now()
	if err := w.do(b, size); err != nil {
		return 0, 0, err
	}
	took = time.Since(start)
	peak, err = b.service.PeakMemory()
	return took, peak, err
}

func script(text string) serve.Call {
	return serve.Call{Operation: "run", Arguments: map[string]any{"cwd": ".", "argv": []string{"sh", "-c", text}}}
}

func (b *bench) onFile(operation, name string) serve.Call {
	target := map[string]string{"machine": b.workspaces[0].Machine, "path": testhost.Project + "/" + name}
	return serve.Call{Operation: operation, Arguments: map[string]any{"target": target}}
}

func (b *bench) do(workspace serve.Workspace, call serve.Call) error {
	call.Arguments["workspace"] = workspace.Anchor
	call.Arguments["policy"] = provider.Policy{Mode: provider.WorkspaceWrite, Workspace: workspace.Anchor}
	return b.service.Do(context.Background(), call)
}

func (b *bench) expectBytes(want int, call serve.Call) error {
	var got counter
	call.First = &got
	if err := b.do(b.workspaces[0], call); err != nil || int(got) == want {
		return err
	}
	return fmt.Errorf("%d bytes came of %d", got, want)
}

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}
