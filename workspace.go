package dshremote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

// Workspace is a remote folder that DSH can open through its anchor.
type Workspace struct {
	Machine   string `json:"machine"` // its name, or the one that it last had
	MachineID string `json:"machineId"`
	Path      string `json:"path"`
	Anchor    string `json:"anchor"`

	// Problem says why it cannot be used and what to do, or is empty.
	Problem string `json:"problem,omitempty"`
}

// AddWorkspace checks a remote folder and returns its anchor. The workspace is
// the folder's real path, as it would be for DSH started there.
func (c *Client) AddWorkspace(ctx context.Context, folder provider.Place) (string, error) {
	if folder.Machine == "" {
		return "", fmt.Errorf("%q is on this computer, where DSH needs no help: give a workspace as NAME:PATH", folder.Path)
	}
	target, info, err := c.FS.Resolve(ctx, folder)
	switch {
	case err != nil:
		return "", err
	case info == nil:
		return "", fmt.Errorf("%q does not exist on the machine: check the path, or create the folder first", folder.Path)
	case info.Type != provider.Directory:
		return "", fmt.Errorf("%q is not a folder: give the folder that holds it", folder.Path)
	}
	// A name below a folder that we may not enter cannot be resolved.
	if _, _, err := c.FS.Resolve(ctx, provider.Place{Machine: folder.Machine, Path: strings.TrimSuffix(target.Real, "/") + "/.git"}); provider.CodeOf(err) == "EACCES" {
		return "", fmt.Errorf("%q cannot be entered (permission denied): check its mode, or log in as another user", folder.Path)
	}
	return c.Anchors.Create(anchor.Place{Machine: folder.Machine, Path: target.Real})
}

// Workspaces lists every workspace, stranded and damaged ones too. It connects to nothing.
func (c *Client) Workspaces() ([]Workspace, error) {
	anchors, err := c.Anchors.List()
	if err != nil {
		return nil, err
	}
	workspaces := make([]Workspace, 0, len(anchors))
	for _, found := range anchors {
		workspace := Workspace{Machine: found.Place.Machine, MachineID: found.Place.Machine, Path: found.Place.Path, Anchor: found.Dir}
		machine, err := c.Machines.ByID(found.Place.Machine)
		if gone, ok := errors.AsType[*machines.NotConfiguredError](err); ok {
			if workspace.Problem = gone.Error(); gone.Removed != nil {
				workspace.Machine = gone.Removed.Name
			}
		} else if err != nil {
			return nil, err
		} else {
			workspace.Machine = machine.Name
		}
		if damaged, ok := errors.AsType[*anchor.MarkerError](found.Err); ok {
			workspace.Problem = fmt.Sprintf("its marker %s is damaged or too new: repair it, or delete it and add the workspace again", damaged.File)
		}
		workspaces = append(workspaces, workspace)
	}
	return workspaces, nil
}

// RemoveWorkspace forgets a workspace, given as for Locate, and leaves the
// machine's files alone. One that is named as it is listed needs no connection.
func (c *Client) RemoveWorkspace(ctx context.Context, target string) error {
	workspaces, err := c.Workspaces()
	if err != nil {
		return err
	}
	var named []provider.Place
	for _, workspace := range workspaces {
		listed := strings.TrimSuffix(workspace.Machine+":"+workspace.Path, "/")
		if listed == strings.TrimSuffix(target, "/") || workspace.Anchor == anchor.Canonical(target) {
			named = append(named, provider.Place{Machine: workspace.MachineID, Path: workspace.Path})
		}
	}
	switch len(named) {
	case 0:
	case 1:
		return c.Anchors.Remove(named[0])
	default:
		return fmt.Errorf("%q could mean %d workspaces, of machines that have had that name: give the anchor from `dshremote workspace list`", target, len(named))
	}

	place, err := c.Locate(ctx, target)
	if err != nil {
		return err
	}
	if err = fs.ErrNotExist; place.Machine != "" {
		var resolved provider.Target
		if resolved, _, err = c.FS.Resolve(ctx, place); err == nil {
			err = c.Anchors.Remove(provider.Place{Machine: place.Machine, Path: resolved.Real})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%q is no workspace: see `dshremote workspace list`", target)
	}
	return err
}

// WorkspaceOf returns the real path of the innermost workspace that holds place,
// or else of fallback, for a workspace-write policy.
func (c *Client) WorkspaceOf(ctx context.Context, place provider.Place, fallback string) (string, error) {
	anchors, err := c.Anchors.List()
	if err != nil {
		return "", err
	}
	var innermost string
	for _, found := range anchors {
		root := found.Place.Path
		holds := strings.HasPrefix(place.Path+"/", strings.TrimSuffix(root, "/")+"/")
		if found.Err == nil && found.Place.Machine == place.Machine && holds && len(root) > len(innermost) {
			innermost = root
		}
	}
	if innermost != "" {
		return innermost, nil
	}
	target, _, err := c.FS.Resolve(ctx, provider.Place{Machine: place.Machine, Path: fallback})
	return target.Real, err
}
