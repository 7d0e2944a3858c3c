package shell

import (
	"context"
	"sync"
)

// Warm keeps shells waiting, so that a command pays neither for opening a
// channel nor for the login shell's start.
type Warm struct {
	opener  *Opener
	library string

	ready   chan *Shell
	opening context.Context
	stop    context.CancelFunc
	fillers sync.WaitGroup

	mu    sync.Mutex
	spare int // how many more may be ready or on their way
}

// NewWarm returns an empty pool of up to size shells that know library.
func NewWarm(opener *Opener, library string, size int) *Warm {
	w := &Warm{opener: opener, library: Common + library, ready: make(chan *Shell, size), spare: size}
	w.opening, w.stop = context.WithCancel(context.Background())
	return w
}

// Fill tops the pool up in the background.
func (w *Warm) Fill() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; w.spare > 0 && w.opening.Err() == nil; w.spare-- {
		w.fillers.Go(func() {
			if s, err := w.opener.Open(w.opening, w.library); err == nil {
				w.ready <- s
			} else {
				w.vacate()
			}
		})
	}
}

func (w *Warm) vacate() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.spare++
}

// Take returns a waiting shell, or opens one. The caller closes it, and calls Fill
// when its work is done: a shell that starts meanwhile would slow that work down.
func (w *Warm) Take(ctx context.Context) (*Shell, error) {
	defer func() {
		if len(w.ready) == 0 {
			w.Fill()
		}
	}()
	select {
	case s := <-w.ready:
		w.vacate()
		return s, nil
	default:
		return w.opener.Open(ctx, w.library)
	}
}

// Drain closes the shells that wait now.
func (w *Warm) Drain() {
	for {
		select {
		case s := <-w.ready:
			w.vacate()
			_ = s.Close()
		default:
			return
		}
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
