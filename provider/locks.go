package provider

import (
	"context"
	"sync"
)

// fileLocks lets saves to one path take turns.
type fileLocks struct {
	mu    sync.Mutex
	tails map[Place]chan struct{}
}

func (l *fileLocks) lock(ctx context.Context, place Place) (unlock func(), err error) {
	mine := make(chan struct{})
	l.mu.Lock()
	if l.tails == nil {
		l.tails = map[Place]chan struct{}{}
	}
	previous, queued := l.tails[place]
	l.tails[place] = mine
	l.mu.Unlock()

	unlock = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if close(mine); l.tails[place] == mine {
			delete(l.tails, place)
		}
	}
	if !queued {
		return unlock, nil
	}
	select {
	case <-previous:
		return unlock, nil
	case <-ctx.Done():
		go func() { <-previous; unlock() }()
		return nil, context.Cause(ctx)
	}
}
