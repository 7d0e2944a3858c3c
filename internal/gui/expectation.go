package gui

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/dshremote/dshremote/sshpool"
)

var errOnlyPassword = errors.New("correct the one in the form")

// expectation is what a person has already said about a login that they started,
// and so is not asked again. It lasts for that login only.
type expectation struct {
	password string // From the form, for the machine itself and never for a jump host.
	final    bool   // A refusal of it ends the login.
	sent     atomic.Bool
}

type expectationKey struct{}

// expecting is for a login that runs under ctx, as a test's does.
func expecting(ctx context.Context, e *expectation) context.Context {
	return context.WithValue(ctx, expectationKey{}, e)
}

// expect is for the pool's shared login, which runs under no caller's context.
func (q *Questions) expect(machine string, e *expectation) (done func()) {
	q.update(func() {
		if q.expected[machine] == nil || e.password != "" {
			q.expected[machine] = e
		}
	})
	return func() {
		q.update(func() {
			if q.expected[machine] == e {
				delete(q.expected, machine)
			}
		})
	}
}

func (q *Questions) expectationFor(ctx context.Context, asked sshpool.Question) *expectation {
	if e, ok := ctx.Value(expectationKey{}).(*expectation); ok {
		return e
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.expected[asked.Machine]
}

func (e *expectation) answer(asked sshpool.Question) (answer sshpool.Answer, known bool, err error) {
	switch {
	case e == nil:
		return answer, false, nil
	case asked.Kind == sshpool.Reconnect:
		return sshpool.Answer{Yes: true}, true, nil
	case asked.Kind != sshpool.Password || asked.Hop != "" || e.password == "":
		return answer, false, nil
	case !e.sent.Swap(true):
		return sshpool.Answer{Text: e.password}, true, nil
	default:
		return answer, e.final, errOnlyPassword
	}
}
