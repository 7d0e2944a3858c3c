package gui

import (
	"context"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

type machineRequest struct {
	Machine string `json:"machine"` // Its id.
}

// save adds or edits a machine, without connecting, and returns its id.
func (s *Server) save(_ context.Context, f form) (any, error) {
	defer s.questions.wake()
	m, err := s.machineOf(f)
	if err != nil {
		return nil, err
	}
	if f.ID == "" {
		m, err = s.client.Machines.Add(m)
		return m.ID, err
	}
	old, err := s.client.Machines.ByID(f.ID)
	if err != nil {
		return nil, err
	}
	_, err = s.client.Machines.Edit(old.Name, func(stored *machines.Machine) error {
		*stored = m
		return nil
	})
	if err == nil && old.Remember && !m.Remember {
		err = s.client.Pool.ForgetSecrets(m.ID)
	}
	return m.ID, err
}

// remove strands a machine's workspaces, logs out and forgets its secrets.
func (s *Server) remove(_ context.Context, request machineRequest) (any, error) {
	defer s.questions.wake()
	m, err := s.client.Machines.ByID(request.Machine)
	if err != nil {
		return nil, err
	}
	saved, err := s.client.Machines.List()
	if err != nil {
		return nil, err
	}
	for _, other := range saved {
		if other.ID != m.ID && slices.ContainsFunc(other.Jump, func(hop string) bool { return strings.EqualFold(hop, m.Name) }) {
			return nil, problemf("in-use", "%s", other.Name)
		}
	}
	if _, err := s.client.Machines.Remove(m.Name); err != nil {
		return nil, err
	}
	s.client.Leave(m.ID)
	s.client.Pool.Disconnect(m.ID)
	return nil, s.client.Pool.ForgetSecrets(m.ID)
}

// restore adds a removed machine as it was, which resumes its workspaces.
func (s *Server) restore(_ context.Context, request machineRequest) (any, error) {
	defer s.questions.wake()
	record := s.lastRecordOf(request.Machine)
	if record == nil {
		return nil, problemf("", "that machine is not among the removed ones: add it anew")
	}
	saved, err := s.client.Machines.List()
	if err != nil {
		return nil, err
	}
	record.Name = machines.FreeName(record.Name, saved)
	m, err := s.client.Machines.Add(*record)
	return m.ID, err
}

type connectRequest struct {
	machineRequest
	Password string `json:"password"` // From the form that was just saved.
}

// connect logs in because a person asked, so also after a refusal.
func (s *Server) connect(ctx context.Context, request connectRequest) (any, error) {
	m, err := s.client.Machines.ByID(request.Machine)
	if err != nil {
		return nil, err
	}
	if _, isDistro := m.Distro(); isDistro {
		defer s.questions.wake()
		_, err := s.client.Locate(ctx, m.Name+":") // The home folder is known once it answers.
		return nil, err
	}
	if request.Password != "" {
		// Or a remembered password would be sent in its place.
		if err := s.client.Pool.ForgetSecrets(m.ID); err != nil {
			return nil, err
		}
	}
	wasConnected := s.client.Pool.State(m.ID).Status == sshpool.Connected
	expected := &expectation{password: request.Password}
	defer s.questions.expect(m.Name, expected)()
	s.client.Pool.Retry(m.ID)
	conn, err := s.client.Pool.Connect(ctx, m)
	if err != nil {
		return nil, err
	}
	if wasConnected && request.Password != "" && !expected.sent.Load() {
		// Only a login can check the password and remember it. One of its own disturbs no command.
		_, disconnect, err := s.client.Pool.Probe(ctx, m, nil)
		if err != nil {
			return nil, err
		}
		disconnect()
	}
	_, err = conn.Ping(ctx) // For the latency that pages show.
	return nil, err
}
