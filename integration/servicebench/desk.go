//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dshremote/dshremote/integration/serve"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/provider"
)

// desk is a workspace of a service. Each kind of work prepares the machine, times its call, and checks the result.
type desk struct {
	home      string
	route     *timing.Route
	workspace serve.Workspace
	service   *serve.Service // once connected
}

func (d *desk) connect(service *serve.Service) error {
	d.service = service
	if _, err := d.call(serve.Call{Operation: "prepare", Arguments: map[string]any{}}); err != nil {
		return err
	}
	_, err := d.takeOutput(1)
	return err
}

func (d desk) takeOutput(size int) (time.Duration, error) {
	return d.expectBytes(size, script(fmt.Sprint("head -c ", size, " /dev/zero")))
}

func (d desk) read(size int) (time.Duration, error) {
	if err := d.sh(fmt.Sprintf("yes | head -c %d >given", size)); err != nil {
		return 0, err
	}
	return d.expectBytes(size, d.onFile("read", "given"))
}

func (d desk) write(size int) (time.Duration, error) {
	zeros, err := os.Open("/dev/zero")
	if err != nil {
		return 0, err
	}
	defer zeros.Close()
	call := d.onFile("write", "written")
	call.Rest = io.LimitReader(zeros, int64(size))
	return d.callAndCheck(call, fmt.Sprintf("head -c %d /dev/zero | cmp - written", size))
}

func (d desk) edit(size int) (time.Duration, error) {
	const text = "{ echo %s; yes | head -c %d; }"
	if err := d.sh(fmt.Sprintf(text+" >edited", "old", size)); err != nil {
		return 0, err
	}
	call := d.onFile("edit", "edited")
	call.Arguments["edit"] = provider.Edit{Old: "old", New: "new"}
	return d.callAndCheck(call, fmt.Sprintf(text+" | cmp - edited", "new", size))
}

func (d desk) list(files int) (time.Duration, error) {
	if err := d.sh(fmt.Sprintf("mkdir -p dir; cd dir; seq %d | xargs touch", files)); err != nil {
		return 0, err
	}
	var entries []struct{}
	call := d.onFile("list", "dir")
	call.Result = &entries
	took, err := d.call(call)
	if err == nil && len(entries) != files {
		err = fmt.Errorf("%d entries came of %d", len(entries), files)
	}
	return took, err
}

func (d desk) runAtOnce(commands int) (time.Duration, error) {
	return timing.Time(func() error {
		var running errgroup.Group
		for range commands {
			running.Go(func() error {
				_, err := d.expectBytes(1, script("sleep 1; echo"))
				return err
			})
		}
		return running.Wait()
	})
}

func script(text string) serve.Call {
	return serve.Call{Operation: "run", Arguments: map[string]any{"cwd": ".", "argv": []string{"sh", "-c", text}}}
}

func (d desk) onFile(operation, name string) serve.Call {
	target := map[string]string{"machine": d.workspace.Machine, "path": testhost.Project + "/" + name}
	return serve.Call{Operation: operation, Arguments: map[string]any{"target": target}}
}

func (d desk) sh(script string) error {
	_, err := d.route.Run(testhost.User, script)
	return err
}

func (d desk) call(call serve.Call) (time.Duration, error) {
	call.Arguments["workspace"] = d.workspace.Anchor
	call.Arguments["policy"] = provider.Policy{Mode: provider.WorkspaceWrite, Workspace: d.workspace.Anchor}
	return timing.Time(func() error { return d.service.Do(context.Background(), call) })
}

func (d desk) callAndCheck(call serve.Call, check string) (time.Duration, error) {
	took, err := d.call(call)
	if err != nil {
		return 0, err
	}
	return took, d.sh(check)
}

func (d desk) expectBytes(want int, call serve.Call) (time.Duration, error) {
	var got counter
	call.First = &got
	took, err := d.call(call)
	if err == nil && int(got) != want {
		err = fmt.Errorf("%d bytes came of %d", got, want)
	}
	return took, err
}

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}
