package service

import "context"

// name gives what the user calls the caller's machine. It connects to nothing.
func (s *server) name(_ context.Context, c *call) (any, error) {
	workspace, err := s.placeOf(c)
	if err != nil {
		return nil, err
	}
	machine, err := s.client.Machines.ByID(workspace.Machine)
	return machine.Name, err
}
