package gui

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/dshremote/dshremote/internal/conntest"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

const (
	// longestWatch stays below the idle limits of proxies.
	longestWatch = 25 * time.Second
	// glance is how soon a page learns what nothing announces: a lost link, or a
	// change made by another process. Looking asks no machine anything.
	glance = 500 * time.Millisecond

	// removed is the status of a machine of which only workspaces are left.
	removed sshpool.Status = "removed"
)

// view is everything that pages show without asking.
type view struct {
	Revision  string                     `json:"revision"`
	Machines  []*machineView             `json:"machines"`
	Questions []*question                `json:"questions"`
	Tests     map[string][]conntest.Step `json:"tests"`
}

type machineView struct {
	Form        form            `json:"form"`
	Destination string          `json:"destination"` // Empty for a removed machine that is not on record.
	Status      sshpool.Status  `json:"status"`
	LatencyMs   int64           `json:"latencyMs,omitempty"`
	Reason      *Problem        `json:"reason,omitempty"`
	Workspaces  []workspaceView `json:"workspaces"`
}

type workspaceView struct {
	Path   string `json:"path"`
	Anchor string `json:"anchor"`
}

type watchRequest struct {
	Revision string `json:"revision"`
}

// watch returns the view once it differs from the one that the page has.
func (s *Server) watch(ctx context.Context, request watchRequest) (any, error) {
	defer s.questions.attend()()
	ctx, cancel := context.WithTimeout(ctx, longestWatch)
	defer cancel()
	for {
		questions, changed := s.questions.pending()
		current, err := s.look(questions)
		if err != nil || current.Revision != request.Revision {
			return current, err
		}
		select {
		case <-changed:
		case <-time.After(glance):
		case <-ctx.Done():
			return current, nil
		}
	}
}

func (s *Server) look(questions []*question) (view, error) {
	s.mu.Lock()
	current := view{Machines: []*machineView{}, Questions: questions, Tests: maps.Clone(s.tests)}
	s.mu.Unlock()

	saved, err := s.client.Machines.List()
	if err != nil {
		return current, err
	}
	byID := map[string]*machineView{}
	for _, m := range saved {
		byID[m.ID] = s.describe(m)
		current.Machines = append(current.Machines, byID[m.ID])
	}
	anchors, err := s.client.Anchors.List()
	if err != nil {
		return current, err
	}
	for _, found := range anchors {
		id := found.Place.Machine
		if id == "" {
			continue // Its record is damaged, which its first call explains.
		}
		if byID[id] == nil {
			byID[id] = s.describeRemoved(id)
			current.Machines = append(current.Machines, byID[id])
		}
		byID[id].Workspaces = append(byID[id].Workspaces, workspaceView{found.Place.Path, found.Dir})
	}

	encoded, err := json.Marshal(current)
	current.Revision = fmt.Sprintf("%x", sha256.Sum256(encoded))
	return current, err
}

func (s *Server) describe(m machines.Machine) *machineView {
	state := s.client.State(m)
	described := &machineView{Form: formOf(m), Destination: m.Destination, Status: state.Status, Workspaces: []workspaceView{}}
	if state.Latency > 0 {
		described.LatencyMs = max(state.Latency.Round(time.Millisecond).Milliseconds(), 1)
	}
	if state.Reason != nil {
		described.Reason = problemOf(state.Reason)
		if described.Form.Distro == "" { // A distribution has no link to lose.
			described.Reason.Code = cmp.Or(described.Reason.Code, "lost")
		}
	}
	if errors.Is(state.Reason, errNoBrowser) {
		// There is one now, so the next call may ask.
		s.client.Pool.Retry(m.ID)
	}
	return described
}

func (s *Server) describeRemoved(id string) *machineView {
	m := machines.Machine{ID: id, Name: id}
	if record := s.lastRecordOf(id); record != nil {
		m = *record
	}
	return &machineView{Form: formOf(m), Destination: m.Destination, Status: removed}
}

// lastRecordOf returns a removed machine as it was, or nil.
func (s *Server) lastRecordOf(id string) *machines.Machine {
	_, err := s.client.Machines.ByID(id)
	if gone, ok := errors.AsType[*machines.NotConfiguredError](err); ok {
		return gone.Removed
	}
	return nil
}
