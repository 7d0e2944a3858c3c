package provider

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

var noRipgrep = ripgrep{policy: Unconfined}

// command turns one that holds only rg's arguments into one that can run.
func (rg ripgrep) command(command Command) Command {
	command.Argv, command.Policy = append([]string{cmp.Or(rg.program, "rg")}, command.Argv...), rg.policy
	if rg.policy == Unconfined {
		command.inherits = searchVariables
	}
	return command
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
		return noRipgrep, err
	}

	found := ripgrep{program: "rg", policy: Policy{Mode: ReadOnly}}
	if works, err := h.answersAsRipgrep(ctx, found); !works {
		return noRipgrep, err
	}
	return found, nil
}

// answersAsRipgrep asks for its version.
func (h *host) answersAsRipgrep(ctx context.Context, rg ripgrep) (bool, error) {
	banner := &boundedBuffer{limit: 4096, lossy: true}
	_, err := h.providers.Subprocess.Run(ctx, rg.command(Command{
		Dir: Place{Machine: h.machine, Path: "/"}, Argv: []string{"--version"}, Stdout: banner,
	}))
	if err != nil && !cannotRun(err) {
		return false, err
	}
	return majorOf(parseRipgrepVersion(string(banner.data))) >= oldestRipgrep, context.Cause(ctx)
}

func cannotRun(err error) bool { return CodeOf(err) == NoProgram || CodeOf(err) == SandboxUnavailable }

var ripgrepBanner = regexp.MustCompile(`^ripgrep (\d+\.\d+\.\d+)`)

func parseRipgrepVersion(banner string) string {
	if match := ripgrepBanner.FindStringSubmatch(banner); match != nil {
		return match[1]
	}
	return ""
}

func majorOf(version string) int {
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major)
	return number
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

	stdout, flush := search.Shorten(command.Dir.Path, args, cmp.Or(command.Stdout, io.Discard))
	command.Argv, command.Stdout, command.Stderr = args, stdout, cmp.Or(command.Stderr, io.Discard)
	exit, err := s.search(ctx, command)
	return exit, cmp.Or(err, flush())
}

// search gives the machine's rg up, for this connection, once it is gone or broken.
func (s *Subprocess) search(ctx context.Context, command Command) (Exit, error) {
	h := s.providers.host(command.Dir.Machine)
	var on *link
	rg, err := despiteDrops(ctx, h, func(current *link) (ripgrep, error) {
		on = current
		return on.ripgrep.Get(ctx)
	})
	if err != nil {
		return Exit{}, err
	}
	if rg != noRipgrep {
		exit, err := h.runRipgrep(ctx, rg, command)
		if !errors.Is(err, errRipgrepLost) {
			return exit, err
		}
		on.ripgrep.Set(noRipgrep)
	}
	return s.emulateRipgrep(ctx, noRipgrep.command(command))
}

var errRipgrepLost = errors.New("rg no longer works")

// runRipgrep has written nothing if it gives errRipgrepLost.
func (h *host) runRipgrep(ctx context.Context, rg ripgrep, command Command) (Exit, error) {
	witness := search.NewWitness(command.Stdout, command.Stderr)
	command.Stdout, command.Stderr = witness.Stdout(), witness.Stderr()
	exit, err := h.providers.Subprocess.Run(ctx, rg.command(command))
	if ctx.Err() == nil && (cannotRun(err) || err == nil && witness.Doubts(exit.Code)) {
		if works, err := h.answersAsRipgrep(ctx, rg); !works {
			return Exit{}, cmp.Or(err, errRipgrepLost)
		}
	}
	return exit, cmp.Or(err, witness.Flush())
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
	code, err := search.Emulate(ctx, run, rg.Argv[1:], rg.Stdout, rg.Stderr)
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
