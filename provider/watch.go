package provider

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed watch.sh
var watchSource string

var watchLibrary = shell.Library(watchSource)

const (
	// A poll's pause is at least pollPause, and long enough that polling takes a fifth of the time at most.
	pollPause   = 500 * time.Millisecond
	pausePerUse = 4
	// offlinePause is the longest pause between two tries at a machine that is down.
	offlinePause = 10 * time.Second
)

var errWatcherClosed = errorf(Aborted, "the watcher is closed")

// Watcher follows one file, or the entries of one folder.
type Watcher struct {
	watchers *watchers
	place    Place
	digest   string // After Watch, only the poller touches it.
	changed  chan struct{}

	open context.Context
	end  context.CancelCauseFunc
}

// Watch follows a target, which need not exist yet, from the moment that it returns.
// ctx bounds only the start. The caller must close the watcher.
//
// No program can be counted on to report changes, so the machine is polled, with one
// request for all its watchers and only while there are any. A change made while
// the link is down is reported once it is back.
func (f *FS) Watch(ctx context.Context, target Target) (*Watcher, error) {
	place := Place{Machine: target.Machine, Path: target.location()}
	if err := checkPlace(place); err != nil {
		return nil, err
	}
	h := f.providers.host(place.Machine)
	digests, err := h.poll(ctx, "", []string{place.Path})
	if err != nil {
		return nil, fileError(ctx, "watch", target.Path, err)
	}
	w := &Watcher{watchers: &f.watchers, place: place, digest: digests[0], changed: make(chan struct{}, 1)}
	w.open, w.end = context.WithCancelCause(f.providers.open)
	f.watchers.add(h, w)
	return w, nil
}

// Next waits for a change since the last call. Several changes may count as one. It
// fails for good once the watcher is closed or its machine is removed.
func (w *Watcher) Next(ctx context.Context) error {
	select {
	case <-w.changed:
		return context.Cause(w.open)
	case <-w.open.Done():
		return context.Cause(w.open)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close ends the watch, and frees a waiting Next.
func (w *Watcher) Close() {
	w.end(errWatcherClosed)
	all := w.watchers
	all.mu.Lock()
	defer all.mu.Unlock()
	if others, polled := all.byMachine[w.place.Machine]; polled {
		all.byMachine[w.place.Machine] = slices.DeleteFunc(slices.Clone(others), func(other *Watcher) bool { return other == w })
	}
}

// watchers has a key for each machine whose poller runs.
type watchers struct {
	mu        sync.Mutex
	byMachine map[string][]*Watcher
}

func (all *watchers) add(h *host, w *Watcher) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byMachine == nil {
		all.byMachine = map[string][]*Watcher{}
	}
	others, polled := all.byMachine[h.machine]
	all.byMachine[h.machine] = append(others, w)
	if !polled {
		h.providers.inBackground(func(ctx context.Context) { all.follow(ctx, h.providers, h.machine) })
	}
}

// current retires the poller if there are none.
func (all *watchers) current(machine string) []*Watcher {
	all.mu.Lock()
	defer all.mu.Unlock()
	watching := all.byMachine[machine]
	if len(watching) == 0 {
		delete(all.byMachine, machine)
	}
	return watching
}

func (all *watchers) follow(ctx context.Context, p *Providers, machine string) {
	var before []*Watcher
	for last, pause := "", pollPause; ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		watching := all.current(machine)
		if len(watching) == 0 {
			return
		}
		if !slices.Equal(watching, before) {
			last, before = "", watching
		}
		paths := make([]string, len(watching))
		for at, w := range watching {
			paths[at] = w.place.Path
		}

		start := time.Now()
		digests, err := p.host(machine).poll(ctx, last, paths)
		if err != nil {
			pause = min(2*pause, offlinePause)
			if CodeOf(err) == NotConfigured {
				for _, w := range watching {
					w.end(err)
					w.Close()
				}
			}
			continue
		}
		last, pause = digests[0], min(max(pollPause, pausePerUse*time.Since(start)), offlinePause)
		for at, digest := range digests[1:] {
			if watching[at].saw(digest) {
				// It may have changed between the two digests, and change back.
				last = ""
			}
		}
	}
}

func (w *Watcher) saw(digest string) (changed bool) {
	if changed = digest != w.digest; changed {
		w.digest = digest
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
	return changed
}

// poll returns a digest of all paths and, unless that is last, one of each.
func (h *host) poll(ctx context.Context, last string, paths []string) ([]string, error) {
	reply, err := h.ask(ctx, "(\n"+watchLibrary+shell.Command("poll", append([]string{last}, paths...)...)+")")
	if err != nil {
		return nil, err
	}
	digests := strings.SplitN(reply.Line(""), "\n", len(paths)+2)
	if digests[0] == "" || strings.Trim(strings.Join(digests, ""), "0123456789abcdef- \t") != "" || len(digests) != 1 && len(digests) != len(paths)+1 {
		return nil, shell.Malformed("checksum", reply[0].Data)
	}
	return digests, nil
}
