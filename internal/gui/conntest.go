package gui

import (
	"context"
	"errors"

	"github.com/dshremote/dshremote/internal/conntest"
)

type testRequest struct {
	// Run is the key under which the view shows the steps while the call lasts.
	Run      string `json:"run"`
	Form     form   `json:"form"`
	Password string `json:"password"`
}

// test tries a form, saved or not, and returns every step. A failed test is no problem of the call.
func (s *Server) test(ctx context.Context, request testRequest) (any, error) {
	m, err := s.machineOf(request.Form)
	if err != nil {
		return nil, err
	}
	if request.Password != "" {
		m.ID = "" // Or a remembered password would be tested in its place.
	}
	defer s.showSteps(request.Run, nil)

	var steps []conntest.Step
	ctx = expecting(ctx, &expectation{password: request.Password, final: true})
	_, err = conntest.Run(ctx, s.client, m, func(step conntest.Step) {
		step.Fix = fixForPage(step.Fix)
		steps = append(steps, step)
		s.showSteps(request.Run, steps)
	})
	if errors.Is(err, errOnlyPassword) {
		last := &steps[len(steps)-1]
		last.Detail, last.Fix = "the server refused the password", ""
	}
	return steps, nil
}

func (s *Server) showSteps(run string, steps []conntest.Step) {
	defer s.questions.wake()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tests[run] = append([]conntest.Step{}, steps...); steps == nil {
		delete(s.tests, run)
	}
}
