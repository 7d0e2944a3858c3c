package shell

import (
	"context"
	"sync"
)

// Warm keeps shells waiting, so that a command pays neither for opening a
// channel nor for the login shell's start.
type Warm struct {
	// Prime, if set before the first Fill, gives a head start to the shell that is
	// next in line. Only to that one, so that few processes sit idle. It must not wait.
	Prime func(*Shell)

	opener  *Opener
	library string

	opening context.Context
	stop    context.CancelFunc
	fillers sync.WaitGroup

	mu     sync.Mutex
	ready  []*Shell
	spare  int // how many more may be ready or on their way
	drains int
}

// NewWarm returns an empty pool of up to size shells that know library.
func NewWarm(opener *Opener, library string, size int) *Warm {
	w := &Warm{opener: opener, library: library, spare: size}
	w.opening, w.stop = context.WithCancel(context.Background())
	return w
}

// Fill tops the pool up in the background.
func (w *Warm) Fill() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fillLocked()
}

func (w *Warm) fillLocked() {
	w.primeLocked()
	for ; w.spare > 0 && w.opening.Err() == nil; w.spare-- {
		drains := w.drains
		w.fillers.Go(func() { w.add(drains) })
	}
}

// add opens a shell, and keeps it unless the pool has been drained again since.
func (w *Warm) add(drains int) {
	s, err := w.opener.OpenWith(w.opening, w.library)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case err != nil:
		w.spare++
	case drains != w.drains:
		w.spare++
		_ = s.Close()
	default:
		if w.ready = append(w.ready, s); len(w.ready) == 1 {
			w.primeLocked()
		}
	}
}

func (w *Warm) primeLocked() {
	if w.Prime != nil && w.opening.Err() == nil && len(w.ready) > 0 && w.ready[0].Primed == "" {
		w.Prime(w.ready[0])
	}
}

// Take returns a waiting shell, or opens one. The caller closes it, and calls Fill
// when its work is done: a shell that starts meanwhile would slow that work down.
func (w *Warm) Take(ctx context.Context) (*Shell, error) {
	defer w.fillIfEmpty()
	if s := w.next(); s != nil {
		return s, nil
	}
	return w.opener.OpenWith(ctx, w.library)
}

func (w *Warm) fillIfEmpty() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.ready) == 0 {
		w.fillLocked()
	}
}

// next returns nil if no shell waits.
func (w *Warm) next() *Shell {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.ready) == 0 {
		return nil
	}
	s := w.ready[0]
	w.ready = w.ready[1:]
	w.spare++
	return s
}

// Drain closes the shells that wait now, and those on their way as they arrive.
func (w *Warm) Drain() {
	w.mu.Lock()
	drained := w.ready
	w.ready, w.spare = nil, w.spare+len(drained)
	w.drains++
	w.mu.Unlock()
	for _, s := range drained {
		_ = s.Close()
	}
}

// Close ends the waiting shells and keeps no more.
func (w *Warm) Close() {
	w.mu.Lock()
	w.stop()
	w.mu.Unlock()
	w.fillers.Wait()
	w.Drain()
}
