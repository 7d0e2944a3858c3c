package gui

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/dshremote/dshremote/internal/wsl"
	"github.com/dshremote/dshremote/machines"
)

var onDrive = regexp.MustCompile(`^[A-Za-z]:[\\/]`)

// distros lists what WSL has, which is nothing on a computer without it.
func (s *Server) distros(ctx context.Context, _ struct{}) (any, error) {
	installed, err := wsl.List(ctx)
	if err != nil && !errors.Is(err, wsl.ErrNoWSL) {
		return nil, problemf("distros", "%v", err)
	}
	return append([]wsl.Installed{}, installed...), nil
}

type distroRequest struct {
	Distro string `json:"distro"`
}

// useDistro returns the id of a distribution's machine, which it records if need be.
func (s *Server) useDistro(ctx context.Context, request distroRequest) (any, error) {
	defer s.questions.wake()
	m, err := s.client.MachineOfDistro(ctx, request.Distro)
	return m.ID, err
}

type localFolderRequest struct {
	distroRequest        // Where its work is to run. A folder on a share needs none, and takes no other.
	Path          string `json:"path"`
}

// pickLocal makes a folder of the Local tab a distribution's workspace, and returns the anchor.
func (s *Server) pickLocal(ctx context.Context, request localFolderRequest) (any, error) {
	folder, err := wsl.ToWindows(ctx, request.Path)
	if err != nil {
		return nil, err
	}
	if shared, _, onShare := machines.ParseShare(folder); onShare && strings.EqualFold(cmp.Or(request.Distro, shared), shared) {
		request.Distro = shared
	} else if !onDrive.MatchString(folder) {
		return nil, problemf("not-on-drive", "%s is not on a Windows drive", request.Path)
	}
	m, err := s.client.MachineOfDistro(ctx, request.Distro)
	if err != nil {
		return nil, err
	}
	return s.pick(ctx, folderRequest{machineRequest{m.ID}, folder})
}

type openRequest struct {
	Anchor string `json:"anchor"` // Of the session in which the path was clicked.
	Path   string `json:"path"`
}

// openable returns the path by which this computer's programs open a session's file.
func (s *Server) openable(ctx context.Context, request openRequest) (any, error) {
	place, err := s.client.LocateFolder(request.Anchor)
	if err == nil {
		place, err = s.client.Join(place, request.Path)
	}
	if err != nil {
		return nil, err
	}
	name, err := s.client.WindowsPath(ctx, place)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, problemf("not-openable", "%s is on another machine", place.Path)
	}
	return wsl.FromWindows(ctx, name)
}

// distroOf is machineOf for a form that names a distribution.
func (f form) distroOf(m machines.Machine, others []machines.Machine) (machines.Machine, error) {
	distro := machines.Distro{Name: f.Distro, User: strings.TrimSpace(f.User)}
	if _, err := machines.Parse(distro.String()); err != nil {
		return m, problemf("user", "%v", err)
	}
	name, err := f.name(distro.Name, others)
	if err != nil {
		return m, err
	}
	return machines.Machine{
		ID: m.ID, Name: name, Destination: distro.String(), Color: cmp.Or(f.Color, m.Color), AutomountRoot: f.AutomountRoot,
	}.Normalized()
}

// withTypedDistro reads a host field that holds wsl:NAME.
func (f form) withTypedDistro() form {
	if typed, err := machines.Parse(f.Host); err == nil {
		if distro, isDistro := typed.Distro(); isDistro {
			f.Distro, f.User = distro.Name, cmp.Or(distro.User, f.User)
		}
	}
	return f
}
