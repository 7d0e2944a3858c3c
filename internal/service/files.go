package service

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"unicode/utf8"

	"github.com/dshremote/dshremote/provider"
)

// target is a provider.Target on the wire.
type target struct {
	Machine string `json:"machine"`
	Path    string `json:"path"`
	Real    string `json:"real"`
	Guessed bool   `json:"guessed,omitempty"`
	AsOf    string `json:"asOf,omitempty"`
}

func targetFrom(t provider.Target) target {
	return target{Machine: t.Machine, Path: t.Path, Real: t.Real, Guessed: t.Guessed}
}

// targetOf holds a caller to its own machine.
func (c *call) targetOf(t target) (provider.Target, error) {
	if t.Machine == "" || c.Workspace != "" && t.Machine != c.workspace.Machine {
		return provider.Target{}, provider.ErrOtherMachine
	}
	return provider.Target{Machine: t.Machine, Path: t.Path, Real: t.Real, Guessed: t.Guessed, AsOf: t.AsOf}, nil
}

// placeOf follows names from the caller's workspace.
func (s *server) placeOf(c *call, names ...string) (place provider.Place, err error) {
	if c.Workspace == "" {
		return place, badInput(errors.New("the call names no workspace"))
	}
	place = c.workspace
	for _, name := range names {
		if name == c.Workspace && place == c.workspace {
			continue // Its marker has just been read.
		}
		if place, err = s.client.Join(place, name); err != nil {
			break
		}
	}
	return place, err
}

// policyOf reads a policy as DSH has it, with the anchor for a workspace.
func (s *server) policyOf(c *call, policy provider.Policy, machine string) (provider.Policy, error) {
	if policy.Mode != provider.WorkspaceWrite {
		return policy, nil
	}
	root := c.workspace
	var err error
	if c.Workspace == "" || policy.Workspace != c.Workspace {
		root, err = s.locate(policy.Workspace)
	}
	if err == nil && root.Machine != machine {
		err = provider.ErrOtherMachine
	}
	policy.Workspace = root.Path
	return policy, err
}

type pathArguments struct {
	Cwd  string `json:"cwd"`
	Path string `json:"path"`

	// Guess is set if a save will follow, which checks the answer.
	Guess bool `json:"guess"`

	// WithText is set if a read will follow. A small file's text then comes on the first stream.
	WithText bool `json:"withText"`
}

type found struct {
	Name    string         `json:"name,omitempty"`
	Target  target         `json:"target"`
	Info    *provider.Info `json:"info"`
	HasText bool           `json:"hasText,omitempty"`
}

func (s *server) resolve(ctx context.Context, c *call, args pathArguments) (any, error) {
	place, err := s.placeOf(c, args.Cwd, args.Path)
	if err != nil {
		return nil, err
	}
	if args.Guess {
		return found{Target: targetFrom(s.client.FS.Guess(place))}, nil
	}
	resolved, info, err := s.client.FS.Resolve(ctx, place)
	result := found{Target: targetFrom(resolved), Info: info}
	if args.WithText {
		var text string
		text, result.HasText = s.client.FS.HeldText(ctx, resolved, info)
		_, _ = io.WriteString(c.frames.stream(firstStream, false), text)
	}
	return result, err
}

func (s *server) lstat(ctx context.Context, c *call, args pathArguments) (any, error) {
	place, err := s.placeOf(c, args.Cwd, args.Path)
	if err != nil {
		return nil, err
	}
	return s.client.FS.Lstat(ctx, place)
}

type probeArguments struct {
	Path  string `json:"path"`
	After string `json:"after"`
}

func (s *server) probe(ctx context.Context, c *call, args probeArguments) (any, error) {
	if c.session == nil {
		return nil, badInput(errors.New("a probe needs a session"))
	}
	return c.session.Probe(ctx, args.After, args.Path)
}

type targetArguments struct {
	Target target `json:"target"`
}

func (s *server) stat(ctx context.Context, c *call, args targetArguments) (any, error) {
	file, err := c.targetOf(args.Target)
	if err != nil {
		return nil, err
	}
	return s.client.FS.Stat(ctx, file)
}

func (s *server) list(ctx context.Context, c *call, args targetArguments) (any, error) {
	dir, err := c.targetOf(args.Target)
	if err != nil {
		return nil, err
	}
	entries, err := s.client.FS.ListDir(ctx, dir)
	listed := make([]found, len(entries))
	for at, entry := range entries {
		if !utf8.ValidString(entry.Name) {
			entry.Info = nil // No JavaScript string can name it, so DSH shows it as out of reach.
		}
		listed[at] = found{Name: entry.Name, Target: targetFrom(entry.Target), Info: entry.Info}
	}
	return listed, err
}

// readArguments asks for text, unless it has MaxBytes or Range.
type readArguments struct {
	targetArguments
	Whole    bool   `json:"whole"` // The caller will hold all of the text.
	MaxBytes *int64 `json:"maxBytes"`
	Range    *struct {
		Offset int64 `json:"offset"`
		Length int64 `json:"length"`
	} `json:"range"`
}

func (s *server) read(ctx context.Context, c *call, args readArguments) (any, error) {
	file, err := c.targetOf(args.Target)
	content := c.frames.stream(firstStream, false)
	switch {
	case err != nil:
	case args.Range != nil:
		err = s.client.FS.ReadRange(ctx, file, args.Range.Offset, args.Range.Length, content)
	case args.MaxBytes != nil:
		var whole []byte
		if whole, err = s.client.FS.ReadBytes(ctx, file, *args.MaxBytes); err == nil {
			_, err = content.Write(whole)
		}
	case args.Whole:
		var text string
		if text, err = s.client.FS.ReadText(ctx, file); err == nil {
			_, err = io.WriteString(content, text)
		}
	default:
		err = s.client.FS.StreamText(ctx, file, content)
	}
	return nil, err
}

type saveArguments struct {
	targetArguments
	Policy provider.Policy `json:"policy"`
	Guard  provider.Guard  `json:"guard"`

	BeforeLimit int64         `json:"beforeLimit"` // for write and delete
	Mode        *fs.FileMode  `json:"mode"`        // for write
	Edit        provider.Edit `json:"edit"`
}

// saved follows the old text on the first stream and, for an edit, the new on the second.
type saved struct {
	Version   string `json:"version"`
	Created   bool   `json:"created"`
	HasBefore bool   `json:"hasBefore"`
}

func (s *server) saveTarget(c *call, args saveArguments) (provider.Target, provider.Policy, error) {
	file, err := c.targetOf(args.Target)
	if err != nil {
		return file, provider.Policy{}, err
	}
	policy, err := s.policyOf(c, args.Policy, file.Machine)
	return file, policy, err
}

func (s *server) write(ctx context.Context, c *call, args saveArguments) (any, error) {
	file, policy, err := s.saveTarget(c, args)
	if err != nil {
		return nil, err
	}
	written, err := s.client.FS.Write(ctx, file, c.body, provider.WriteOptions{Policy: policy, Guard: args.Guard, BeforeLimit: args.BeforeLimit, Mode: args.Mode})
	if written.Before != nil {
		_, _ = io.WriteString(c.frames.stream(firstStream, false), *written.Before)
	}
	return saved{written.Version, written.Created, written.Before != nil}, err
}

func (s *server) edit(ctx context.Context, c *call, args saveArguments) (any, error) {
	file, policy, err := s.saveTarget(c, args)
	if err != nil {
		return nil, err
	}
	edited, err := s.client.FS.Edit(ctx, file, args.Edit, args.Guard.IfVersion, policy)
	_, _ = io.WriteString(c.frames.stream(firstStream, false), edited.Before)
	_, _ = io.WriteString(c.frames.stream(secondStream, false), edited.After)
	return saved{Version: edited.Version, HasBefore: true}, err
}
