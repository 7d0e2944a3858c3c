package shell

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// stuckAfter is how long a call that nobody waits for may hold up the others,
// as on a dead NFS mount, before the shell is given up.
const stuckAfter = 10 * time.Second

var errSilent = errors.New("its shell did not start in time: look in ~/.bashrc, ~/.zshenv or the like for a line " +
	"that waits for input or starts another shell, such as `exec fish`, and guard it so that only interactive shells run it")

// AsAtLogin undoes, in a subshell of the resident, what that has set up for itself.
const AsAtLogin = `trap - EXIT HUP PIPE XFSZ; cd; unset PATH LC_ALL TZ; command eval "$login_environment" 2>/dev/null` + "\n"

// Caller runs a script on a machine's resident shell.
type Caller interface {
	Call(ctx context.Context, script string) (Reply, error)
}

// Resident is a long-lived shell that runs scripts in order. Calls are sent
// without waiting for earlier answers, so that parallel calls share a round trip.
type Resident struct {
	shell    *Shell
	requests chan *request
	sent     chan *request

	alive   context.Context // its cause says why the shell ended
	end     context.CancelCauseFunc
	workers sync.WaitGroup
}

type request struct {
	script   string
	answered chan struct{}
	reply    Reply
}

// OpenResident starts a shell that knows the functions of library.
// opened is called as soon as it has its channel.
func (o *Opener) OpenResident(ctx context.Context, library string, opened func()) (*Resident, error) {
	// A plain sh reads its input in blocks, which the start-up loop must not.
	s, err := o.open(ctx, "exec /bin/sh", opened)
	if err != nil {
		return nil, err
	}
	r := &Resident{shell: s, requests: make(chan *request), sent: make(chan *request, 1024)}
	r.alive, r.end = context.WithCancelCause(context.Background())
	context.AfterFunc(r.alive, func() { _ = s.Close() })

	complaint := make(chan error, 1)
	r.workers.Go(func() {
		stderr, err := s.Errors()
		complaint <- err
		if err == nil {
			_, _ = io.Copy(io.Discard, stderr)
		}
	})
	r.workers.Go(func() { r.send(s.defineMark() + "login_environment=$(export -p)\n" + Common + library) })
	r.workers.Go(func() { r.end(r.receive(complaint)) })
	return r, nil
}

// Call runs script with no input and with its errors in its output. After
// ErrLost or a cancellation, the script may or may not have run.
func (r *Resident) Call(ctx context.Context, script string) (Reply, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	call := &request{script: script, answered: make(chan struct{})}
	for queue := r.requests; ; queue = nil {
		select {
		case queue <- call:
		case <-call.answered:
			return call.reply, nil
		case <-r.alive.Done():
			r.workers.Wait() // The answer may have been the shell's last words.
			if call.reply != nil {
				return call.reply, nil
			}
			return nil, context.Cause(r.alive)
		case <-ctx.Done():
			if queue == nil {
				go r.giveUpIfStuck(call)
			}
			return nil, context.Cause(ctx)
		}
	}
}

// giveUpIfStuck spares a shell that is still talking, as on a slow link.
func (r *Resident) giveUpIfStuck(call *request) {
	for heard := int64(-1); heard != r.shell.heard.Load(); {
		heard = r.shell.heard.Load()
		select {
		case <-call.answered:
			return
		case <-r.alive.Done():
			return
		case <-time.After(stuckAfter):
		}
	}
	r.end(ErrLost)
}

// Ended reports whether calls can no longer succeed.
func (r *Resident) Ended() bool { return r.alive.Err() != nil }

// Close fails the calls that wait, and returns when the shell's pipes are closed.
func (r *Resident) Close() {
	r.end(ErrLost)
	r.workers.Wait()
}

func (r *Resident) send(text string) {
	for {
		// A failed write shows as the end of the output.
		_, _ = io.WriteString(r.shell.Stdin(), text)
		var call *request
		select {
		case call = <-r.requests:
		case <-r.alive.Done():
			return
		}
		select {
		case r.sent <- call:
		case <-r.alive.Done():
			return
		}
		// sh parses the braces whole before it runs any of it, so a cut runs nothing.
		// Leaving the folder keeps its file system free to be unmounted.
		text = "{\n" + call.script + "\n} </dev/null 2>&1; cd /; section " + endOfReply + "\n"
	}
}

func (r *Resident) receive(complaint <-chan error) error {
	silent := time.AfterFunc(StartPatience, func() { r.end(errSilent) })
	stdout, err := r.shell.Output()
	if silent.Stop(); err != nil {
		// The reason may still be on its way on stderr.
		defer time.AfterFunc(time.Second, func() { _ = r.shell.Close() }).Stop()
		if onStderr, ok := errors.AsType[*StartError](<-complaint); ok && onStderr.Output != "" && !Replaced(err) {
			return onStderr
		}
		return err
	}
	for {
		reply, err := stdout.Reply()
		if err != nil {
			return err
		}
		select {
		case call := <-r.sent:
			call.reply = reply
			close(call.answered)
		default:
			return errors.New("the machine answered a question that was not asked")
		}
	}
}
