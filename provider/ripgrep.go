package provider

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/search"
)

// ripgrep is how to run the machine's rg.
type ripgrep struct {
	program string
	version int
	policy  Policy
}

// findRipgrep prefers the system's rg. One that only the login PATH leads to may
// lie where an agent can write, so it runs read-only. A miss is not remembered,
// so that installing rg takes effect at once.
func (h *host) findRipgrep(ctx context.Context, on *link) (ripgrep, error) {
	on.environment.Prepare()
	session, err := on.session(ctx)
	if err != nil {
		return ripgrep{}, err
	}
	facts := session.facts
	if facts.Ripgrep == "" {
		reply, err := session.Call(ctx, "find_ripgrep")
		if err != nil {
			return ripgrep{}, err
		}
		facts.readRipgrep(reply)
	}
	if facts.Ripgrep != "" {
		return ripgrep{facts.Ripgrep, majorOf(facts.RipgrepVersion), Unconfined}, nil
	}

	banner := &boundedBuffer{limit: 4096, lossy: true}
	found := ripgrep{program: "rg", policy: Policy{Mode: ReadOnly}}
	_, err = h.providers.Subprocess.Run(ctx, Command{
		Dir: Place{Machine: h.machine, Path: "/"}, Argv: []string{found.program, "--version"}, Policy: found.policy, Stdout: banner,
	})
	if code := CodeOf(err); code == NoProgram || code == SandboxUnavailable {
		return ripgrep{}, errorf(NoProgram, "searching needs ripgrep (rg), which %s lacks: install it there, "+
			"or search with grep and find in a command", h.label())
	}
	found.version = majorOf(parseRipgrepVersion(string(banner.data)))
	return found, err
}

// Ripgrep runs the machine's rg with command.Argv as its arguments; the
// command's policy is not used. Paths after "--" are routed from command.Dir, and
// results that lie in it are shown relative to it.
func (s *Subprocess) Ripgrep(ctx context.Context, command Command) (Exit, error) {
	args := slices.Clone(command.Argv)
	_, paths := search.Split(args)
	for at, named := range paths {
		if !filepath.IsAbs(named) {
			continue
		}
		place, err := s.providers.Join(command.Dir, named)
		if err != nil {
			return Exit{}, err
		}
		if place.Path != filepath.ToSlash(filepath.Clean(named)) {
			args[len(args)-len(paths)+at] = place.Path
		}
	}

	h := s.providers.host(command.Dir.Machine)
	on, err := h.link(ctx)
	if err != nil {
		return Exit{}, err
	}
	rg, err := on.ripgrep.Get(ctx)
	if err != nil {
		return Exit{}, h.unavailable(ctx, err)
	}
	run := search.Plan(rg.program, rg.version, command.Dir.Path, args, cmp.Or(command.Stdout, io.Discard), cmp.Or(command.Stderr, io.Discard))
	command.Argv, command.Policy = run.Argv, rg.policy
	command.Stdout, command.Stderr = run.Stdout, run.Stderr
	exit, err := s.Run(ctx, command)
	return exit, cmp.Or(err, run.Finish())
}

// GlobArgs are the arguments of DSH's glob tool: all files that match, ignored
// and hidden ones too, oldest first.
func GlobArgs(pattern string) []string {
	args := []string{"--no-config", "--files", "--glob=" + pattern, "--sort=modified", "--no-ignore", "--hidden"}
	for name := range strings.FieldsSeq(".git .svn .hg .bzr .jj .sl") {
		args = append(args, "--glob=!**/"+name, "--glob=!**/"+name+"/**")
	}
	return args
}
