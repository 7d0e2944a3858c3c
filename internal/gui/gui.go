// Package gui is what the plugin's page in DSH may ask for, and all of it.
//
// A page is trusted less than the command line: nothing that it sends can name
// a local command or an ssh_config file, and no answer holds a stored secret.
package gui

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/internal/conntest"
)

type endpoint func(ctx context.Context, payload json.RawMessage) (any, error)

// Server answers pages. It is safe for concurrent use.
type Server struct {
	client    *dshremote.Client
	stateDir  string
	questions *Questions
	endpoints map[string]endpoint

	mu    sync.Mutex
	tests map[string][]conntest.Step // The steps so far, by the id that the page chose.
}

// New returns the server of a client whose Prompter is questions.
func New(client *dshremote.Client, stateDir string, questions *Questions) *Server {
	s := &Server{client: client, stateDir: stateDir, questions: questions, tests: map[string][]conntest.Step{}}
	s.endpoints = map[string]endpoint{
		"watch": with(s.watch), "answer": with(questions.answer),
		"parse": with(parse), "offers": with(s.offers), "import": with(s.importMachines),
		"save": with(s.save), "remove": with(s.remove), "restore": with(s.restore),
		"connect": with(s.connect), "test": with(s.test),
		"folders": with(s.folders), "make-folder": with(s.makeFolder), "pick": with(s.pick),
		"distros": with(s.distros), "use-distro": with(s.useDistro), "pick-local": with(s.pickLocal), "openable": with(s.openable),
	}
	return s
}

// Reply holds a value or a problem.
type Reply struct {
	Value   any      `json:"value,omitempty"`
	Problem *Problem `json:"problem,omitempty"`
}

// Call answers one request of a page. The end of ctx cancels it.
func (s *Server) Call(ctx context.Context, name string, payload json.RawMessage) Reply {
	handle, known := s.endpoints[name]
	if !known {
		return Reply{Problem: problemf("request", "the page asked for %q, which this dshremote does not know: reload the page", name)}
	}
	value, err := handle(ctx, payload)
	if err != nil {
		return Reply{Problem: problemOf(err)}
	}
	return Reply{Value: value}
}

// with refuses unknown fields, so that a setting is never dropped in silence.
func with[Request any](handle func(context.Context, Request) (any, error)) endpoint {
	return func(ctx context.Context, payload json.RawMessage) (any, error) {
		var request Request
		decoder := json.NewDecoder(bytes.NewReader(payload))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return nil, problemf("request", "the request is malformed (%v): reload the page", err)
		}
		return handle(ctx, request)
	}
}
