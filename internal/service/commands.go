package service

import (
	"context"
	"time"

	"github.com/dshremote/dshremote/provider"
)

type prepareArguments struct {
	Recheck bool `json:"recheck"`
}

func (s *server) prepare(ctx context.Context, c *call, args prepareArguments) (any, error) {
	workspace, err := s.placeOf(c)
	if err != nil {
		return nil, err
	}
	return s.client.Prepare(ctx, workspace.Machine, args.Recheck)
}

type runArguments struct {
	// Search says that Argv holds only the arguments, for the machine's own rg.
	Search bool     `json:"search"`
	Argv   []string `json:"argv"`
	OrSh   bool     `json:"orSh"`

	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
	Unset   []string          `json:"unset"`
	Stdin   bool              `json:"stdin"` // the rest of the body
	GraceMs float64           `json:"graceMs"`
	Policy  provider.Policy   `json:"policy"`
}

// exited follows stdout on the first stream and stderr on the second.
type exited struct {
	Code      int    `json:"code"`
	Signal    string `json:"signal"`
	Leftovers bool   `json:"leftovers"` // if so, cancel and wait still take the call's id
}

func (s *server) commandOf(c *call, args runArguments) (command provider.Command, err error) {
	command = provider.Command{
		Argv: args.Argv, OrSh: args.OrSh, Env: args.Env, Unset: args.Unset,
		Stdout: c.frames.stream(firstStream, true), Stderr: c.frames.stream(secondStream, true),
		Grace: time.Duration(args.GraceMs * float64(time.Millisecond)),
	}
	if args.Stdin {
		command.Stdin = c.body
	}
	if command.Dir, err = s.placeOf(c, args.Cwd); err == nil {
		command.Policy, err = s.policyOf(c, args.Policy, command.Dir.Machine)
	}
	return command, err
}

func (s *server) run(ctx context.Context, c *call, args runArguments) (any, error) {
	command, err := s.commandOf(c, args)
	if err != nil {
		return nil, err
	}
	run := s.client.Subprocess.Run
	if args.Search {
		run = s.client.Subprocess.Ripgrep
	}
	exit, err := run(ctx, command)
	if exit.Leftovers != nil {
		s.mu.Lock()
		s.leftovers[c.ID] = exit.Leftovers
		s.mu.Unlock()
		// A cancel may have come just too late for the run.
		if ctx.Err() != nil {
			exit.Leftovers.Terminate()
			go func() { _, _ = s.wait(context.WithoutCancel(ctx), nil, callReference{c.ID}) }()
		}
	}
	return exited{exit.Code, exit.Signal, exit.Leftovers != nil}, err
}

// wait returns once the processes that a run left are gone.
func (s *server) wait(ctx context.Context, _ *call, run callReference) (any, error) {
	s.mu.Lock()
	leftovers := s.leftovers[run.Call]
	s.mu.Unlock()
	if leftovers == nil {
		return nil, nil
	}
	err := leftovers.Wait(ctx)
	if err == nil {
		s.mu.Lock()
		delete(s.leftovers, run.Call)
		s.mu.Unlock()
	}
	return nil, err
}
