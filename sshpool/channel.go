package sshpool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

// After Close, input that was already accepted gets this long to leave.
const flushTime = time.Second

// ErrRequestRefused means that the server would not run a command or subsystem.
var ErrRequestRefused = errors.New("the server refused the request")

// Channel is the three pipes of a started line. A lost link can look like a
// clean end of either stream. Drain both, as they share one window, and Close.
type Channel struct {
	// The library's streams block until the peer answers, even after their
	// Close. These pipes stand between, so that ours frees callers at once.
	stdin          *io.PipeWriter
	stdout, stderr *io.PipeReader

	closeOnce sync.Once
	closed    chan struct{} // By us.
	ended     chan struct{} // By the server, or with the link.
}

// Stdin is the line's input. Closing it sends the end of input.
func (c *Channel) Stdin() io.WriteCloser { return c.stdin }

// Stdout is the line's output.
func (c *Channel) Stdout() io.Reader { return c.stdout }

// Stderr is the line's error output.
func (c *Channel) Stderr() io.Reader { return c.stderr }

// Close frees blocked readers and writers, also on a silent link. It does not
// end the process, which only sees its pipes close.
func (c *Channel) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return errors.Join(c.stdin.Close(), c.stdout.Close(), c.stderr.Close())
}

// openChannel uses the session and the reference that the caller has reserved.
func (k *link) openChannel(ctx context.Context, request, argument string) (*Channel, error) {
	type result struct {
		channel *Channel
		err     error
	}
	opened := make(chan result)
	// The library's call takes no context, so it may outlast this one.
	go func() {
		start := time.Now()
		session, requests, err := k.client.OpenChannel("session", nil)
		k.latency.CompareAndSwap(0, int64(time.Since(start))) // Until a keepalive measures it.
		k.countOpening(err)
		if err != nil {
			select {
			case opened <- result{err: err}:
			case <-ctx.Done():
			}
			return
		}
		channel, serve := k.newChannel(session, requests)
		select {
		case opened <- result{channel: channel}:
			serve(request, argument)
		case <-ctx.Done():
			_ = channel.Close()
			serve("", "")
		}
	}()
	select {
	case r := <-opened:
		return r.channel, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// newChannel wraps a session. serve sends the request, if there is one, and
// moves bytes until either side closes.
func (k *link) newChannel(session ssh.Channel, requests <-chan *ssh.Request) (c *Channel, serve func(request, argument string)) {
	input, stdin := io.Pipe()
	stdout, output := io.Pipe()
	stderr, errorOutput := io.Pipe()
	c = &Channel{stdin: stdin, stdout: stdout, stderr: stderr, closed: make(chan struct{}), ended: make(chan struct{})}

	return c, func(request, argument string) {
		go func() {
			ssh.DiscardRequests(requests)
			close(c.ended)
			k.countClosed()
		}()
		go func() {
			_, err := io.Copy(errorOutput, session.Stderr())
			errorOutput.CloseWithError(err)
		}()
		sent := make(chan struct{})
		go func() {
			defer close(sent)
			if err := k.request(session, request, argument); err != nil {
				input.CloseWithError(err)
				output.CloseWithError(err)
				_ = session.Close()
				return
			}
			go func() {
				_, err := io.Copy(output, session)
				output.CloseWithError(err)
			}()
			// OpenSSH grants no window before this point, so waiting cost nothing.
			if _, err := io.Copy(session, input); err == nil {
				_ = session.CloseWrite()
			}
			_ = input.Close()
		}()

		select {
		case <-c.ended:
			_ = input.Close()
		case <-c.closed:
			select {
			case <-sent:
			case <-time.After(flushTime):
			}
			_ = session.Close()
		}
		k.release()
	}
}

func (k *link) request(session ssh.Channel, request, argument string) error {
	if request == "" {
		return context.Canceled
	}
	if request == execOnTerminal {
		requestTerminal(session)
		request = "exec"
	}
	if request == "exec" && k.endpoint.ForwardAgent != "" {
		_, _ = session.SendRequest("auth-agent-req@openssh.com", false, nil) // The next request meets the same error.
	}
	granted, err := session.SendRequest(request, true, ssh.Marshal(struct{ Argument string }{argument}))
	switch {
	case err != nil:
		return fmt.Errorf("%s closed the channel before its %s request was answered: %w", k.endpoint.Label, request, io.ErrUnexpectedEOF)
	case !granted:
		return fmt.Errorf("%w (%s on %s)", ErrRequestRefused, request, k.endpoint.Label)
	}
	return nil
}

// countOpening records the outcome of opening a reserved session.
func (k *link) countOpening(err error) {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	if err != nil {
		k.sessions--
		k.limited = true
		k.releaseLocked()
	} else {
		k.open++
		k.granted++
		k.mostOpen = max(k.mostOpen, k.open)
	}
	k.pool.announceLocked()
}

// countClosed runs when the server closes the channel. sshd does so, and frees
// the session, only when the process has ended, however early we closed.
func (k *link) countClosed() {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	k.sessions--
	k.open--
	k.pool.announceLocked()
}

func (k *link) isUnused() bool {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	return k.open == 0
}

func (k *link) sessionsGranted() int {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	return k.granted
}
