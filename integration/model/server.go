// Package model stands in for the language model, so that a Go program decides
// which tools DeepSeek Harness (DSH) calls and sees what the model would see.
//
// The [Server] speaks DeepSeek's chat-completions protocol on loopback. It holds
// each request open until the program answers it through a [Session], so a script
// is ordinary sequential code, and whatever it does between two steps happens
// while the agent waits.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// patience bounds each wait for DSH. It is above the 60 s limit of a command.
const patience = 90 * time.Second

// Server is a scripted model.
type Server struct {
	http     *httptest.Server
	ctx      context.Context
	arrivals chan *Session

	mu       sync.Mutex
	sessions map[string]*Session
	requests [][]byte
}

// NewServer listens on loopback. Once ctx ends, every wait fails with its cause.
// The caller must end ctx and then close the server.
func NewServer(ctx context.Context) *Server {
	s := &Server{ctx: ctx, arrivals: make(chan *Session), sessions: map[string]*Session{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	s.http = httptest.NewServer(mux)
	return s
}

// URL is the value for DEEPSEEK_BASE_URL.
func (s *Server) URL() string { return s.http.URL + "/v1" }

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Requests returns the body of every request so far, whole and in order.
func (s *Server) Requests() [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Accept waits for the first request of the next agent or subagent.
func (s *Server) Accept() (*Session, error) {
	session, err := receive(s.ctx, s.arrivals)
	if err != nil {
		return nil, err
	}
	session.Opening, err = session.Await()
	return session, err
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	arrived := time.Now()
	var req request
	if err == nil {
		err = json.Unmarshal(body, &req)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, body)
	s.mu.Unlock()

	if req.Tools == nil { // DSH wants a title
		writeAnswer(w, answer{Content: "Scripted task"})
		return
	}
	session, isNew := s.session(r.Header.Get("X-Deepseek-Harness-Session-Id"))
	if isNew && send(s.ctx, s.arrivals, session) != nil {
		return
	}
	if send(s.ctx, session.turns, req.turn(arrived)) != nil {
		return
	}
	select {
	case reply := <-session.answers:
		writeAnswer(w, reply)
	case <-s.ctx.Done():
	}
}

func (s *Server) session(id string) (session *Session, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.sessions[id]; known != nil {
		return known, false
	}
	s.sessions[id] = &Session{ctx: s.ctx, turns: make(chan Turn), answers: make(chan answer)}
	return s.sessions[id], true
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(patience):
		err = fmt.Errorf("DSH sent no request to the model for %v", patience)
	}
	return value, err
}
