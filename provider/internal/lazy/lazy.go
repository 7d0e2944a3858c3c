// Package lazy makes a value once, in the background, for all who want it.
package lazy

import (
	"context"
	"sync"
)

// Value is made on first use. A failure reaches those who waited for it and is
// then forgotten, so that the next caller tries again.
type Value[T any] struct {
	build func() (T, error)

	mu      sync.Mutex
	current *attempt[T]
}

type attempt[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// New returns a Value that build makes. build must bound its own time.
func New[T any](build func() (T, error)) *Value[T] {
	return &Value[T]{build: build}
}

// Prepare starts making the value without waiting for it.
func (v *Value[T]) Prepare() { v.start() }

// Get waits for the value. Cancelling ctx leaves the work to other callers.
func (v *Value[T]) Get(ctx context.Context) (T, error) {
	current := v.start()
	select {
	case <-current.done:
		return current.value, current.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// Peek returns the value if it has been made.
func (v *Value[T]) Peek() (value T, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.madeLocked()
}

// Set gives later callers a value that was come by in another way.
func (v *Value[T]) Set(value T) {
	made := &attempt[T]{done: make(chan struct{}), value: value}
	close(made.done)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.current = made
}

// ForgetIf drops a made value that has gone bad.
func (v *Value[T]) ForgetIf(bad func(T) bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if value, ok := v.madeLocked(); ok && bad(value) {
		v.current = nil
	}
}

func (v *Value[T]) madeLocked() (value T, ok bool) {
	if v.current == nil {
		return value, false
	}
	select {
	case <-v.current.done:
		return v.current.value, true
	default:
		return value, false
	}
}

func (v *Value[T]) start() *attempt[T] {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.current != nil {
		return v.current
	}
	next := &attempt[T]{done: make(chan struct{})}
	v.current = next
	go func() {
		value, err := v.build()
		v.mu.Lock()
		defer v.mu.Unlock()
		next.value, next.err = value, err
		if err != nil && v.current == next {
			v.current = nil
		}
		close(next.done)
	}()
	return next
}
