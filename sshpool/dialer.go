package sshpool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
)

// Event is a finished stage of connecting or, with no Stage, a note.
type Event struct {
	Stage Stage
	// Hop is the jump host concerned, or empty for the machine itself.
	Hop    string
	Detail string
	// Took leaves out the time that a person took to answer.
	Took time.Duration
}

// dialer walks a machine's route once.
type dialer struct {
	pool    *Pool
	machine machines.Machine

	share    bool        // Use and offer shared links.
	attended bool        // A person asked for this, so a login may be repeated.
	trace    func(Event) // Nil sends notes to the log.
	trust    *trusting   // Set by Trust, which stops short of the last login.
	twin     *link       // Set when adding a link like this one, which must ask nothing.
}

// sharedLink is a link, or the login that is about to give one.
type sharedLink struct {
	done    chan struct{} // The rest is set before it is closed, under Pool.mu.
	waiters int
	link    *link
	err     error
}

// Probe logs in afresh, jump hosts included, and reports each stage to trace as
// it ends. m need not be saved. The caller must call disconnect.
func (p *Pool) Probe(ctx context.Context, m machines.Machine, trace func(Event)) (conn *Conn, disconnect func(), err error) {
	conn, err = (&dialer{pool: p, machine: m, trace: trace}).connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	return conn, func() { conn.main.cancel(errReleased) }, nil
}

func (d *dialer) connect(ctx context.Context) (*Conn, error) {
	start := time.Now()
	route, err := d.pool.config.Machines.Route(ctx, d.machine)
	if err != nil {
		return nil, &Error{Machine: d.name(), Stage: StageConfig, Err: err}
	}
	d.report(Event{Stage: StageConfig, Detail: describeRoute(route), Took: time.Since(start)})

	var reached *link
	for i, endpoint := range route {
		hop := ""
		if i < len(route)-1 {
			hop = endpoint.Label
		}
		next, err := d.reach(ctx, route[:i+1], hop, reached)
		if reached != nil && err != nil && d.share {
			reached.releaseLater()
		} else if reached != nil {
			reached.release() // The next link holds its own reference.
		}
		if failure, isFailure := errors.AsType[*Error](err); isFailure {
			// A shared login may have been started on behalf of another machine.
			ours := *failure
			ours.Machine, ours.Hop = d.name(), hop
			return nil, &ours
		} else if err != nil {
			return nil, err
		}
		reached = next
	}
	return newConn(d.machine, reached), nil
}

// reach returns a link to the end of route, with a reference for the caller.
func (d *dialer) reach(ctx context.Context, route []machines.Endpoint, hop string, via *link) (*link, error) {
	p, endpoint := d.pool, route[len(route)-1]
	encoded, err := json.Marshal(route)
	if err != nil {
		return nil, err
	}
	key := string(encoded)
	if !d.share {
		reached, err := d.loginAskingAboutKey(ctx, endpoint, hop, via)
		if err == nil && !reached.neededPerson { // Its password may be remembered by now.
			p.mu.Lock()
			delete(p.neededPerson, key)
			p.mu.Unlock()
		}
		return reached, err
	}

	p.mu.Lock()
	if shared := p.shared[key]; shared != nil && !isClosed(shared.done) {
		shared.waiters++
		p.mu.Unlock()
		<-shared.done
		return shared.link, shared.err
	} else if shared != nil && shared.link.ctx.Err() == nil {
		shared.link.references++
		p.mu.Unlock()
		return shared.link, nil
	}
	shared := &sharedLink{done: make(chan struct{})}
	p.shared[key] = shared
	confirm := p.neededPerson[key] && !d.attended
	p.mu.Unlock()

	if confirm {
		shared.err = d.confirmReconnect(ctx, endpoint, hop)
	}
	if shared.err == nil {
		shared.link, shared.err = d.loginAskingAboutKey(ctx, endpoint, hop, via)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if shared.err != nil {
		delete(p.shared, key)
		if failure, isFailure := errors.AsType[*Error](shared.err); isFailure {
			failure.needsPerson = p.neededPerson[key]
		}
	} else {
		shared.link.references += shared.waiters
		p.neededPerson[key] = shared.link.neededPerson
	}
	close(shared.done)
	return shared.link, shared.err
}

// confirmReconnect makes sure that a person is there before the server hears
// from us, since an ignored prompt or push counts against the account.
func (d *dialer) confirmReconnect(ctx context.Context, endpoint machines.Endpoint, hop string) error {
	answer, err := d.ask(ctx, endpoint, hop, Question{Kind: Reconnect, Text: fmt.Sprintf("The connection to %s has ended. Log in again?", endpoint.Label)})
	if err == nil && !answer.Yes {
		err = errors.New("logging in again was declined")
	}
	if err == nil {
		return nil
	}
	return &Error{
		Stage:   StageLogin,
		Err:     fmt.Errorf("the connection has ended, and its login needs a person: %w", err),
		Refused: !errors.Is(err, ErrNobodyToAsk),
	}
}

func (d *dialer) ask(ctx context.Context, endpoint machines.Endpoint, hop string, question Question) (Answer, error) {
	if d.pool.config.Prompter == nil || d.twin != nil {
		return Answer{}, ErrNobodyToAsk
	}
	question.Machine, question.Hop, question.Account = d.name(), hop, endpoint.Account()
	ctx, cancel := context.WithTimeoutCause(ctx, personTimeout, fmt.Errorf("nobody answered within %v", personTimeout))
	defer cancel()
	answer, err := d.pool.config.Prompter.Ask(ctx, question)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}

func (d *dialer) report(event Event) {
	event.Detail = printable.Line(event.Detail)
	switch logger := d.pool.config.Logger; {
	case d.trace != nil:
		d.trace(event)
	case event.Stage != "" || d.twin != nil:
		logger.Debug("connecting", "machine", d.name(), "hop", event.Hop, "stage", event.Stage, "detail", event.Detail, "took", event.Took)
	case event.Hop != "":
		logger.Warn(event.Detail, "machine", d.name(), "hop", event.Hop)
	default:
		logger.Warn(event.Detail, "machine", d.name())
	}
}

func (d *dialer) name() string { return cmp.Or(d.machine.Name, d.machine.Destination) }

func describeRoute(route []machines.Endpoint) string {
	var jumps []string
	for _, hop := range route[:len(route)-1] {
		jumps = append(jumps, hop.Account())
	}
	if len(jumps) == 0 {
		return route[0].Account()
	}
	return route[len(route)-1].Account() + " through " + strings.Join(jumps, ", ")
}
