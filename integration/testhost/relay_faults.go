//go:build linux

package testhost

import (
	"context"
	"slices"
)

type connectionNumber struct{}

// stranding holds back the connections up to a number.
type stranding struct {
	upTo    int
	rescued chan struct{}
}

// Strand is Freeze for the open connections only, as when a laptop moves to
// another network. rescue delivers, late, what they held.
func (r *Relay) Strand() (rescue func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := stranding{r.accepted, make(chan struct{})}
	r.stranded = append(r.stranded, held)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if at := slices.Index(r.stranded, held); at >= 0 {
			r.stranded = slices.Delete(r.stranded, at, at+1)
			close(held.rescued)
		}
	}
}

func (r *Relay) awaitRescue(ctx context.Context) {
	r.mu.Lock()
	stranded := slices.Clone(r.stranded)
	r.mu.Unlock()
	for _, held := range stranded {
		if ctx.Value(connectionNumber{}).(int) <= held.upTo {
			select {
			case <-held.rescued:
			case <-ctx.Done():
			}
		}
	}
}

// CutAfter lets so many more bytes reach the target, and cuts the connection that
// would send the next. A negative count calls that off.
func (r *Relay) CutAfter(count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cutIn = count
}

// ration returns how many of count bytes may pass.
func (r *Relay) ration(count int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cutIn < 0 {
		return count
	}
	passing := min(count, r.cutIn)
	r.cutIn -= count
	return passing
}
