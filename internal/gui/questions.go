package gui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/sshpool"
)

// absence is how long no page may watch before it counts as closed. It covers a reload.
const absence = 4 * time.Second

var (
	errNoBrowser = fmt.Errorf("%w, as no browser has DSH open: open its page and try again", sshpool.ErrNobodyToAsk)
	errDismissed = errors.New("the question was cancelled")
)

// Questions is the sshpool.Prompter that asks in the open pages. The first answer counts.
type Questions struct {
	elsewhere sshpool.Prompter

	mu       sync.Mutex
	open     []*question
	expected map[string]*expectation // By machine name.
	watchers int
	lastSeen time.Time     // When a page last watched.
	changed  chan struct{} // Closed and replaced when pages have news.
}

type question struct {
	ID string `json:"id"`
	sshpool.Question

	replies chan reply
}

type reply struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Yes      bool   `json:"yes"`
	Remember bool   `json:"remember"`
	Cancel   bool   `json:"cancel"`
}

// NewQuestions asks elsewhere while no page is open. With nil, such a question fails.
func NewQuestions(elsewhere sshpool.Prompter) *Questions {
	return &Questions{elsewhere: elsewhere, expected: map[string]*expectation{}, lastSeen: time.Now(), changed: make(chan struct{})}
}

// Ask waits for an answer for as long as a page is open.
func (q *Questions) Ask(ctx context.Context, asked sshpool.Question) (sshpool.Answer, error) {
	if answer, known, err := q.expectationFor(ctx, asked).answer(asked); known {
		return answer, err
	}
	if q.elsewhere != nil && q.unwatchedFor() > 0 {
		return q.elsewhere.Ask(ctx, asked)
	}

	asked.Instruction, asked.Text = printable.Text(asked.Instruction), printable.Text(asked.Text)
	posted := &question{ID: rand.Text(), Question: asked, replies: make(chan reply, 1)}
	q.update(func() { q.open = append(q.open, posted) })
	defer q.withdraw(posted.ID)
	for patience := absence - q.unwatchedFor(); patience > 0; patience = absence - q.unwatchedFor() {
		select {
		case given := <-posted.replies:
			if given.Cancel {
				return sshpool.Answer{}, errDismissed
			}
			return sshpool.Answer{Text: given.Text, Yes: given.Yes, Remember: given.Remember}, nil
		case <-ctx.Done():
			return sshpool.Answer{}, context.Cause(ctx)
		case <-time.After(patience):
		}
	}
	return sshpool.Answer{}, errNoBrowser
}

// answer ignores a question that has gone: another page was first, or the login ended.
func (q *Questions) answer(_ context.Context, given reply) (any, error) {
	if asked := q.withdraw(given.ID); asked != nil {
		asked.replies <- given
	}
	return nil, nil
}

func (q *Questions) withdraw(id string) (asked *question) {
	q.update(func() {
		if at := slices.IndexFunc(q.open, func(open *question) bool { return open.ID == id }); at >= 0 {
			asked = q.open[at]
			q.open = slices.Delete(q.open, at, at+1)
		}
	})
	return asked
}

// pending returns the open questions, oldest first, and a channel that closes at the next news.
func (q *Questions) pending() ([]*question, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return append([]*question{}, q.open...), q.changed
}

func (q *Questions) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	close(q.changed)
	q.changed = make(chan struct{})
}

// wake has the pages look again at once.
func (q *Questions) wake() { q.update(func() {}) }

// attend counts a page as open until leave is called.
func (q *Questions) attend() (leave func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.watchers++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.watchers--
		q.lastSeen = time.Now()
	}
}

func (q *Questions) unwatchedFor() time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.watchers > 0 {
		return 0
	}
	return max(time.Since(q.lastSeen), 1)
}
