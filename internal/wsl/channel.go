package wsl

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/machines"
)

// greeting ends wsl.exe's own text, since that prints its errors on stdout too.
const greeting = "dshremote-started"

// launcher is all that wsl.exe sees of our work. The line follows on stdin, where
// no one's rules of quoting apply. WSL gives its child a terminal, at which a
// prompt would wait unseen, so the line gets a new session, as under sshd. The
// exit keeps sh from becoming setsid, and hides the statuses 67 and 87, which
// wsl.exe would take for errors of its own.
const launcher = `setsid=$(PATH=/usr/bin:/bin:/run/current-system/sw/bin; command -v setsid) || { echo it has no setsid, which util-linux and busybox bring; exit; }; ` +
	`echo ` + greeting + `; IFS= read -r line && "$setsid" /bin/sh -c "$line"; exit 0`

// maxSaid bounds what wsl.exe may print before the greeting.
const maxSaid = 64 << 10

// channel is one wsl.exe.
type channel struct {
	stdin          *os.File
	stdout, stderr *os.File
	output         *bufio.Reader
	traffic        *atomic.Int64

	started  chan struct{} // closed once the greeting has come, or startErr is set
	startErr error

	kill    context.CancelCauseFunc
	exited  chan struct{}
	exitErr error
	closed  atomic.Bool
}

// open returns before the distribution has answered, so that slow starts overlap.
// The end of ctx ends wsl.exe. Every read and write is counted in traffic.
func open(ctx context.Context, distro machines.Distro, line string, traffic *atomic.Int64) (*channel, error) {
	args := []string{"--distribution", distro.Name}
	if distro.User != "" {
		args = append(args, "--user", distro.User)
	}
	c := &channel{traffic: traffic, started: make(chan struct{}), exited: make(chan struct{})}
	ctx, c.kill = context.WithCancelCause(ctx)
	cmd, err := command(ctx, append(args, "--cd", "~", "--exec", "/bin/sh", "-c", launcher)...)
	if err != nil {
		c.kill(err)
		return nil, err
	}

	// Pipes of our own, because Wait would close those of exec before we have read them.
	var theirs [3]*os.File
	var errs [3]error
	theirs[0], c.stdin, errs[0] = os.Pipe()
	c.stdout, theirs[1], errs[1] = os.Pipe()
	c.stderr, theirs[2], errs[2] = os.Pipe()
	if err = errors.Join(errs[:]...); err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
		err = cmd.Start()
	}
	closeAll(theirs[:]...)
	if err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("cannot start wsl.exe: %w", err)
	}

	c.output = bufio.NewReaderSize(c.stdout, maxSaid)
	go func() {
		c.exitErr = cmp.Or(cmd.Wait(), io.EOF)
		close(c.exited)
	}()
	go func() {
		defer close(c.started)
		defer time.AfterFunc(patience, func() { c.kill(errSilent) }).Stop()
		c.startErr = c.awaitGreeting(ctx)
	}()
	_, _ = io.WriteString(c.stdin, line+"\n") // A failure shows in the output, with its reason.
	return c, nil
}

func (c *channel) awaitGreeting(ctx context.Context) error {
	// The wsl.exe that we kill may have started another, which holds the pipes.
	defer context.AfterFunc(ctx, func() { closeAll(c.stdin, c.stdout, c.stderr) })()
	var said []byte
	for len(said) < maxSaid {
		line, err := c.output.ReadSlice('\n')
		if bytes.HasSuffix(line, []byte(greeting+"\n")) {
			return nil
		}
		if said = append(said, line...); err != nil {
			break
		}
	}
	stopped := context.Cause(ctx)
	c.kill(nil)
	<-c.exited
	return cmp.Or(stopped, failure(said, c.exitErr))
}

func (c *channel) Stdin() io.WriteCloser { return input{c} }
func (c *channel) Stdout() io.Reader     { return output{c} }
func (c *channel) Stderr() io.Reader     { return c.stderr }

// Close ends wsl.exe, which would otherwise hold the distribution up. That hangs
// up the launcher only, and the line just sees its pipes close.
func (c *channel) Close() error {
	c.closed.Store(true)
	c.kill(os.ErrClosed)
	closeAll(c.stdin, c.stdout, c.stderr)
	return nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

type input struct{ *channel }

func (i input) Close() error { return i.stdin.Close() }

func (i input) Write(data []byte) (int, error) {
	i.traffic.Add(1)
	return i.stdin.Write(data)
}

type output struct{ *channel }

func (o output) Read(buffer []byte) (int, error) {
	if <-o.started; o.startErr != nil {
		return 0, o.startErr
	}
	defer o.traffic.Add(1)
	return o.output.Read(buffer)
}
