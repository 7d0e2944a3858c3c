package gui

import (
	"context"
	"slices"

	"github.com/dshremote/dshremote/internal/importer"
	"github.com/dshremote/dshremote/machines"
)

// offers are the machines that are one click away.
type offers struct {
	Aliases    []string `json:"aliases"`
	Importable []string `json:"importable"`
}

func (s *Server) offers(context.Context, struct{}) (any, error) {
	saved, err := s.client.Machines.List()
	if err != nil {
		return nil, err
	}
	// An unreadable file offers nothing. A login or an import says what is wrong with it.
	aliases, _ := machines.Aliases("")
	importable, _ := importer.Pending(importer.DefaultRoot(s.stateDir), saved)
	aliases = slices.DeleteFunc(aliases, func(alias string) bool {
		return slices.ContainsFunc(saved, func(m machines.Machine) bool { return formOf(m).Host == alias })
	})
	return offers{append([]string{}, aliases...), append([]string{}, importable...)}, nil
}

// importMachines returns what could not be imported.
func (s *Server) importMachines(context.Context, struct{}) (any, error) {
	defer s.questions.wake()
	items, err := importer.Run(importer.Options{Root: importer.DefaultRoot(s.stateDir), StateDir: s.stateDir})
	return slices.DeleteFunc(items, func(item importer.Item) bool { return item.Outcome != importer.Failed }), err
}
