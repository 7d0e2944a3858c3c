package gui

import (
	"context"
	"path"
	"strings"

	"github.com/dshremote/dshremote/provider"
)

type folderRequest struct {
	machineRequest
	Path string `json:"path"` // Absolute, or from the home folder, with or without ~.
}

type listing struct {
	Path    string   `json:"path"`
	Home    string   `json:"home"`
	Folders []string `json:"folders"`
}

// locate asks a connected machine nothing.
func (s *Server) locate(ctx context.Context, machine, folder string) (provider.Place, error) {
	m, err := s.client.Machines.ByID(machine)
	if err != nil {
		return provider.Place{}, err
	}
	return s.client.Locate(ctx, m.Name+":"+folder)
}

func (s *Server) folders(ctx context.Context, request folderRequest) (any, error) {
	home, err := s.locate(ctx, request.Machine, "~")
	if err != nil {
		return nil, err
	}
	place, err := s.locate(ctx, request.Machine, request.Path)
	if err != nil {
		return nil, err
	}
	names, err := s.client.FS.ListFolders(ctx, place)
	return listing{place.Path, home.Path, names}, err
}

type makeFolderRequest struct {
	folderRequest
	Name string `json:"name"`
}

// makeFolder returns the new folder's path.
func (s *Server) makeFolder(ctx context.Context, request makeFolderRequest) (any, error) {
	if name := request.Name; name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return nil, problemf("folder-name", "%q cannot name a folder: give one name, without a slash", name)
	}
	place, err := s.locate(ctx, request.Machine, request.Path)
	if err != nil {
		return nil, err
	}
	place.Path = path.Join(place.Path, request.Name)
	return place.Path, s.client.FS.MakeFolder(ctx, place)
}

// pick makes a folder a workspace, and returns the anchor for DSH to open.
func (s *Server) pick(ctx context.Context, request folderRequest) (any, error) {
	defer s.questions.wake()
	place, err := s.locate(ctx, request.Machine, request.Path)
	if err != nil {
		return nil, err
	}
	return s.client.AddWorkspace(ctx, place)
}
