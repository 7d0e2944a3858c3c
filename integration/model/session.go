package model

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Turn is what one request shows the model, apart from earlier turns.
type Turn struct {
	// System is the system prompt.
	System string
	// Tools is the JSON that describes the tools.
	Tools string
	// Results holds the result of each call of the last step, in order.
	Results []string
	// Notes holds the other new messages: the task, instructions, notices, images.
	Notes []string
	// Took is the time from our answer to this request, which is the whole cost
	// of the step. It is zero in the first turn.
	Took time.Duration
	// Arrived is when the request came.
	Arrived time.Time
}

// Session is the conversation with one agent. It is not safe for concurrent use.
type Session struct {
	// Opening is the agent's first turn.
	Opening Turn

	ctx      context.Context
	turns    chan Turn
	answers  chan answer
	calls    int
	answered time.Time
}

// Step has the agent make the calls, as one answer of the model, and returns its next turn.
func (s *Session) Step(calls ...Call) (Turn, error) {
	if err := s.Send(calls...); err != nil {
		return Turn{}, err
	}
	turn, err := s.Await()
	if err == nil && len(turn.Results) != len(calls) {
		err = fmt.Errorf("%d calls gave %d results", len(calls), len(turn.Results))
	}
	return turn, err
}

// Send is the first half of Step, for a script that acts while the tools run.
func (s *Session) Send(calls ...Call) error {
	var reply answer
	for i, call := range calls {
		arguments, err := json.Marshal(call.Args)
		if err != nil {
			return err
		}
		s.calls++
		reply.ToolCalls = append(reply.ToolCalls, toolCall{
			Index: i, ID: fmt.Sprint("call_", s.calls), Type: "function",
			Function: function{Name: call.Tool, Arguments: string(arguments)},
		})
	}
	s.answered = time.Now()
	return send(s.ctx, s.answers, reply)
}

// Await is the second half of Step.
func (s *Session) Await() (Turn, error) {
	turn, err := receive(s.ctx, s.turns)
	if err == nil && !s.answered.IsZero() {
		turn.Took = turn.Arrived.Sub(s.answered)
	}
	return turn, err
}

// Say gives the model's final answer, which ends the agent's work.
func (s *Session) Say(text string) error {
	return send(s.ctx, s.answers, answer{Content: text})
}
