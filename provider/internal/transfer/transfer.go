// Package transfer copies files and trees between this computer and a machine.
//
// A copy lists its source, makes the folders, and then runs tasks side by side,
// each on a channel of its own, because one SSH channel carries only its 2 MiB
// window in a round trip. A task is a tar archive of small files, or a stripe of
// a large one. Each file is staged beside its destination and renamed.
package transfer

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed transfer.sh
var source string

var library = shell.Library(source)

// lanes fits into OpenSSH's default of ten sessions, beside the resident shell.
const lanes = 8

var (
	errChanged    = errors.New("it changed while it was read: copy it again")
	errSpecial    = errors.New("it is not a file, a folder or a symlink")
	errBlocked    = errors.New("the destination has a file or a symlink in this folder's place: remove that")
	errClosed     = errors.New("the destination has this folder, and may not write to it: check its owner and permissions")
	errUnreadable = errors.New("it cannot be read, or is gone")
)

// Progress counts files and symlinks, and the bytes of the files.
type Progress struct {
	Bytes, TotalBytes int64
	Files, TotalFiles int
}

// Job is one copy.
type Job struct {
	Runner errand.Runner

	// Source is the file or folder to copy. It is followed if it is a link.
	Source string

	// The copy is Name in the folder Root. With "." it is Root itself, which keeps its mode and time.
	Root, Name string

	// Alone says that no other call needs the connection, so that the content may fill it.
	Alone bool

	// Progress and Skipped are called one at a time.
	Progress func(Progress)
	Skipped  func(error)
}

// entry is something to copy. Its name is "." for the source itself, and otherwise a clean path below that.
type entry struct {
	name     string
	mode     fs.FileMode
	size     int64
	modified time.Time
	inode    string // only on a machine
}

// keptMode drops a file's set-id bits, since its owner is not kept.
func (e entry) keptMode() fs.FileMode {
	if e.mode.IsDir() {
		return e.mode & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
	}
	return e.mode.Perm()
}

// copying is what the two directions share.
type copying struct {
	Job
	narrow bool // everything goes through the resident shell

	mu       sync.Mutex
	progress Progress
}

// direction moves files one way. An error ends the whole copy.
type direction interface {
	batch(ctx context.Context, small []entry) error
	open(ctx context.Context, large entry) (striped, error)
}

// striped is a large file under way.
type striped interface {
	move(ctx context.Context, s stripe) error
	// finish publishes the file if whole is set, and leaves no stage in any case.
	finish(ctx context.Context, whole bool) error
}

// fileError is a failure that concerns one file alone.
type fileError struct{ error }

func (c *copying) moveFiles(ctx context.Context, way direction, entries []entry) error {
	var weight int64
	for _, e := range entries {
		weight += e.weight()
		c.progress.TotalBytes += e.size
	}
	c.progress.TotalFiles = len(entries)
	c.advance(0, 0)
	if brancher, can := c.Runner.Opener.Conn.(transport.Brancher); can && !c.Alone && weight > leastForChannel {
		// Without a second login the copy still works, and only delays other calls.
		if branch, release, err := brancher.Branch(ctx); err == nil {
			defer release()
			c.Runner.Opener = c.Runner.Opener.On(branch)
		}
	}
	c.narrow = weight <= block || !c.hasChannel(ctx)
	batches, large := plan(entries, c.narrow)

	tasks, ctx := errgroup.WithContext(ctx)
	// A large file takes a place while it waits for its stripes, which bounds the open ones.
	tasks.SetLimit(lanes)
	free := make(chan struct{}, lanes)
	for _, batch := range batches {
		tasks.Go(func() error {
			free <- struct{}{}
			defer func() { <-free }()
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return way.batch(ctx, batch)
		})
	}
	for _, e := range large {
		tasks.Go(func() error { return c.moveLarge(ctx, way, e, free) })
	}
	return tasks.Wait()
}

func (c *copying) moveLarge(ctx context.Context, way direction, e entry, free chan struct{}) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	file, err := way.open(ctx, e)
	if err == nil {
		moving, stopped := errgroup.WithContext(ctx)
		for s := range stripes(e.size, c.narrow) {
			if stopped.Err() != nil {
				break
			}
			free <- struct{}{}
			moving.Go(func() error {
				defer func() { <-free }()
				return file.move(stopped, s)
			})
		}
		if err = moving.Wait(); err == nil {
			err = context.Cause(ctx)
		}
		if finishErr := file.finish(ctx, err == nil); err == nil {
			err = finishErr
		}
	}
	if own, ok := errors.AsType[fileError](err); ok {
		if e.name == "." {
			return own.error
		}
		c.skip(e.name, own.error)
		return nil
	}
	if err == nil {
		c.advance(0, 1)
	}
	return err
}

func (c *copying) hasChannel(ctx context.Context) bool {
	channel, err := c.Runner.Opener.Conn.Start(ctx, "exit")
	if err == nil {
		_ = channel.Close()
	}
	return !errors.Is(err, transport.ErrBusy)
}

// run is for an errand that carries content.
func (c *copying) run(ctx context.Context, e errand.Errand) (string, error) {
	e.Library = library
	if c.narrow {
		return c.Runner.OnResident(ctx, e)
	}
	for {
		remarks, err := c.Runner.OnChannel(ctx, e)
		if !errors.Is(err, transport.ErrBusy) {
			return remarks, err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// ask is for a short errand.
func (c *copying) ask(ctx context.Context, e errand.Errand) (string, error) {
	e.Library = library
	return c.Runner.OnResident(ctx, e)
}

func (c *copying) advance(bytes int64, files int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.Bytes += bytes
	c.progress.Files += files
	c.Progress(c.progress)
}

func (c *copying) skip(name string, reason error) {
	if onPath, ok := errors.AsType[*fs.PathError](reason); ok {
		reason = onPath.Err
	}
	c.report(fmt.Errorf("skipped %q: %w", name, reason))
}

func (c *copying) report(problem error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Skipped(problem)
}

// meter counts what is written to it as progress. It serves one task.
type meter struct {
	*copying
	counted int64
}

func (m *meter) Write(data []byte) (int, error) {
	m.counted += int64(len(data))
	m.advance(int64(len(data)), 0)
	return len(data), nil
}

func (m *meter) undo() { m.advance(-m.counted, 0) }

func stageName() string { return ".dshremote-" + rand.Text()[:16] }
