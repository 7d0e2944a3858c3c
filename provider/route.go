package provider

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/dshremote/dshremote/anchor"
)

// Place is an absolute path on a machine. An empty Machine is this computer.
type Place = anchor.Place

// ErrOtherMachine refuses a path that leads away from the caller's machine.
var ErrOtherMachine error = errorf(OtherMachine, "that path belongs to a workspace on another machine, "+
	"and a session reaches only its own: open a session in that workspace")

// Locate reads a target as people type it: NAME:PATH, where a relative path or
// ~ starts at the home folder, or a local path, which routes by its anchor. As
// with scp, a colon after a slash belongs to a local path.
func (p *Providers) Locate(ctx context.Context, target string) (Place, error) {
	if strings.TrimSpace(target) == "" {
		return Place{}, errorf(BadInput, "the target is empty: give NAME:PATH or a local path")
	}
	if err := checkNoNUL("the target", target); err != nil {
		return Place{}, err
	}
	name, file, remote := strings.Cut(target, ":")
	if !remote || strings.ContainsAny(name, `/\`) || filepath.VolumeName(target) != "" {
		return p.LocateFolder(target)
	}
	machine, err := p.config.Machines.ByName(strings.TrimSpace(name))
	if err != nil {
		return Place{}, errorf(BadInput, "%w", err)
	}
	if file, err = p.linuxPath(ctx, machine.ID, file); err != nil {
		return Place{}, err
	}
	if !path.IsAbs(file) {
		on, err := p.host(machine.ID).session(ctx)
		if err != nil {
			return Place{}, err
		}
		if file == "~" {
			file = ""
		}
		file = path.Join("/", on.facts.Home, strings.TrimPrefix(file, "~/"))
	}
	return Place{Machine: machine.ID, Path: path.Clean(file)}, nil
}

// LocateFolder routes a local path, such as a DSH session's working folder.
func (p *Providers) LocateFolder(local string) (Place, error) {
	place, routed, err := p.config.Anchors.Locate(anchor.Canonical(local))
	if err == nil && !routed {
		place.Path, err = filepath.Abs(local)
		place.Path = filepath.ToSlash(place.Path)
	}
	if err != nil {
		return Place{}, errorf(BadInput, "%w", err)
	}
	return place, nil
}

// Join returns the place that name means to someone who works in from. On a
// machine, every path is that machine's; another machine's anchor is refused.
// As in DSH, ".." goes by spelling. In a WSL distribution, Windows paths and ~ are translated.
func (p *Providers) Join(from Place, name string) (Place, error) {
	if err := checkPath(name); err != nil {
		return Place{}, err
	}
	if from.Machine == "" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(from.Path, name)
		}
		return p.LocateFolder(name)
	}
	if filepath.IsAbs(name) {
		switch place, routed, err := p.config.Anchors.Locate(name); {
		case err != nil:
			return Place{}, errorf(BadInput, "%w", err)
		case routed && place.Machine != from.Machine:
			return Place{}, ErrOtherMachine
		case routed:
			return place, nil
		}
	}
	name, err := p.linuxPath(p.open, from.Machine, name)
	if err != nil {
		return Place{}, err
	}
	if !path.IsAbs(name) {
		name = from.Path + "/" + name
	}
	return Place{Machine: from.Machine, Path: path.Clean(name)}, nil
}

// isSpelling reports whether the machine itself would take name, from a folder, to mean place.
func isSpelling(from Place, name string, place Place) bool {
	if path.IsAbs(name) {
		return place.Path == path.Clean(name)
	}
	return place.Path == path.Join(from.Path, name)
}

func checkPath(name string) error {
	if strings.TrimFunc(name, isJavaScriptSpace) == "" {
		return errorf(NotFound, "file_path must be a non-empty string")
	}
	return checkNoNUL("the path", name)
}

func isJavaScriptSpace(char rune) bool {
	return unicode.IsSpace(char) && char != 0x85 || char == 0xfeff
}

// checkPlace guards the scripts, which take every path to be absolute and clean.
func checkPlace(place Place) error {
	if place.Machine == "" && filepath.VolumeName(place.Path) != "" {
		return errorf(BadInput, "%s is on this Windows computer, which has no sh to work with: give NAME:PATH, or a path in a workspace", filepath.FromSlash(place.Path))
	}
	if !path.IsAbs(place.Path) || place.Path != path.Clean(place.Path) {
		return errorf(BadInput, "%q is not a clean absolute path: get places from Locate or Join", place.Path)
	}
	return checkNoNUL("the path", place.Path)
}

func checkNoNUL(what string, texts ...string) error {
	for _, text := range texts {
		if at := strings.IndexByte(text, 0); at >= 0 {
			return errorf(BadInput, "%s holds a NUL (a null byte) after %q, which no path or argument can: "+
				"remove it, or pass such data in a file or on stdin", what, text[max(0, at-20):at])
		}
	}
	return nil
}
