package provider

import (
	"context"
	"path"
	"slices"

	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/files"
)

// Mode is one of DSH's permission modes.
type Mode string

// The modes. There is no default: an empty Mode is refused.
const (
	ReadOnly       Mode = "read-only"
	WorkspaceWrite Mode = "workspace-write"
	FullAccess     Mode = "danger-full-access"
)

// Policy is what a save or a command may change.
type Policy struct {
	Mode Mode `json:"mode"`

	// Workspace is the folder on the machine that WorkspaceWrite allows, besides
	// the temporary ones.
	Workspace string `json:"workspace"`

	// SharePIDs lets a confined command see the machine's other processes and
	// leave some behind, as DSH 0.1.0 does. It holds only where that is safe.
	SharePIDs bool `json:"sharePids"`
}

// Unconfined is the policy of a person at a terminal.
var Unconfined = Policy{Mode: FullAccess}

func (p Policy) validate() error {
	switch {
	case p.Mode != ReadOnly && p.Mode != WorkspaceWrite && p.Mode != FullAccess:
		return errorf(BadInput, "%q is no permission mode: use %s, %s or %s", p.Mode, ReadOnly, WorkspaceWrite, FullAccess)
	case p.Mode == WorkspaceWrite && !path.IsAbs(p.Workspace):
		return errorf(BadInput, "%s needs the workspace's absolute path, not %q", p.Mode, p.Workspace)
	}
	return checkNoNUL("the workspace's path", p.Workspace)
}

// fence reports whether policy lets a file tool write to a real path. The roots
// are resolved only if thorough is set and their spelling does not settle it.
func (h *host) fence(ctx context.Context, policy Policy, realPath string, thorough bool) (bool, error) {
	if policy.Mode != WorkspaceWrite {
		return policy.Mode == FullAccess, nil
	}
	on, err := h.session(ctx)
	if err != nil {
		return false, err
	}
	if confine.Within(h.privateArea(), realPath) {
		return false, nil
	}
	holdsFile := func(root string) bool { return confine.Within(root, realPath) }
	roots := []string{path.Clean(policy.Workspace), "/tmp"}
	if allowed := slices.ContainsFunc(roots, holdsFile); allowed || !thorough {
		return allowed, nil
	}

	environment, err := on.link.environment.Get(ctx)
	if err != nil {
		return false, err
	}
	if temp := environment.Get("TMPDIR"); path.IsAbs(temp) {
		roots = append(roots, path.Clean(temp))
	}
	var script string
	for _, root := range roots {
		script += files.Look(root, 0)
	}
	reply, err := h.ask(ctx, script)
	if err != nil {
		return false, err
	}
	for _, look := range reply.Groups("look") {
		if root, err := files.ParseLook(look); err == nil && holdsFile(root.Real) {
			return true, nil
		}
	}
	return false, nil
}
