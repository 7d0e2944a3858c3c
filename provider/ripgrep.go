package provider

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/search"
)

// oldestRipgrep is the first major version that answers as DSH's does. Older ones
// sort only within a folder, and differ in their globs, patterns and errors.
const oldestRipgrep = 14

// searchVariables lead to git's global ignore file. An unconfined search inherits
// no others, since they may name a library or a config file in the workspace.
var searchVariables = []string{"HOME", "XDG_CONFIG_HOME"}

// ripgrep is how to run the machine's rg.
type ripgrep struct {
	program string // "" if it has none that will do
	policy  Policy
}

// findRipgrep prefers the system's rg. One that only the login PATH leads to may
// lie where an agent can write, so it runs read-only.
func (h *host) findRipgrep(ctx context.Context, on *link) (ripgrep, error) {
	on.environment.Prepare()
	session, err := on.session(ctx)
	if err != nil {
		return ripgrep{}, err
	}
	if session.facts.UsesRipgrep() {
		return ripgrep{session.facts.Ripgrep, Unconfined}, nil
	}
	environment, err := on.environment.Get(ctx)
	if err != nil || environment.Ripgrep == "" || environment.Ripgrep == session.facts.Ripgrep {
		return ripgrep{policy: Unconfined}, err
	}

	banner := &boundedBuffer{limit: 4096, lossy: true}
	found := ripgrep{program: "rg", policy: Policy{Mode: ReadOnly}}
	_, err = h.providers.Subprocess.Run(ctx, Command{
		Dir: Place{Machine: h.machine, Path: "/"}, Argv: []string{found.program, "--version"}, Policy: found.policy, Stdout: banner,
	})
	if code := CodeOf(err); err != nil && code != NoProgram && code != SandboxUnavailable {
		return ripgrep{}, err
	}
	if majorOf(parseRipgrepVersion(string(banner.data))) < oldestRipgrep {
		return ripgrep{policy: Unconfined}, context.Cause(ctx)
	}
	return found, nil
}

// UsesRipgrep tells whether the system's rg is recent enough to search with.
func (f Facts) UsesRipgrep() bool { return majorOf(f.RipgrepVersion) >= oldestRipgrep }

// Ripgrep runs the machine's rg with command.Argv as its arguments; the
// command's policy is not used. Paths after "--" are routed from command.Dir, and
// results that lie in it are shown relative to it. Without rg the answer is the
// same, but only for the arguments that docs/search.md lists.
func (s *Subprocess) Ripgrep(ctx context.Context, command Command) (Exit, error) {
	args := slices.Clone(command.Argv)
	_, paths := search.Split(args)
	for at, named := range paths {
		if !filepath.IsAbs(named) && (command.Dir.Machine == "" || checkPath(named) != nil) {
			continue
		}
		place, err := s.providers.Join(command.Dir, named)
		if err != nil {
			return Exit{}, err
		}
		if !isSpelling(command.Dir, named, place) {
			args[len(args)-len(paths)+at] = place.Path
		}
	}

	rg, err := despiteDrops(ctx, s.providers.host(command.Dir.Machine), func(on *link) (ripgrep, error) { return on.ripgrep.Get(ctx) })
	if err != nil {
		return Exit{}, err
	}
	stdout, flush := search.Shorten(command.Dir.Path, args, cmp.Or(command.Stdout, io.Discard))
	command.Argv, command.Policy, command.Stdout = append([]string{cmp.Or(rg.program, "rg")}, args...), rg.policy, stdout
	if rg.policy == Unconfined {
		command.inherits = searchVariables
	}
	run := s.Run
	if rg.program == "" {
		run = s.emulateRipgrep
	}
	exit, err := run(ctx, command)
	return exit, cmp.Or(err, flush())
}

var errSignalled = errors.New("ended by a signal")

// emulateRipgrep stands in for running rg.
func (s *Subprocess) emulateRipgrep(ctx context.Context, rg Command) (Exit, error) {
	if err := rg.validate(); err != nil {
		return Exit{}, err
	}
	var last Exit
	run := func(ctx context.Context, argv []string, stdout, stderr io.Writer) (err error) {
		step := rg
		step.Argv, step.Stdin, step.Stdout, step.Stderr = argv, nil, stdout, stderr
		if last, err = s.Run(ctx, step); err == nil && last.Signal != "" {
			return errSignalled
		}
		return err
	}
	code, err := search.Emulate(ctx, run, rg.Argv[1:], rg.Stdout, cmp.Or(rg.Stderr, io.Discard))
	switch {
	case errors.Is(err, errSignalled):
		return last, nil
	case errors.Is(err, search.ErrUnsupported):
		return Exit{}, errorf(NoProgram, "%s: %w", s.providers.host(rg.Dir.Machine).label(), err)
	}
	return Exit{Code: code}, err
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
