package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// DefaultGrace is DSH's own.
const DefaultGrace = 3 * time.Second

// Linux takes no longer argument or variable, its final NUL included.
const maxArgument = 128 << 10

// Subprocess runs programs.
type Subprocess struct {
	providers *Providers
}

// Command is a program to run. No shell interprets Argv.
type Command struct {
	Dir    Place
	Argv   []string
	Policy Policy

	// The environment is the user's login environment on the machine, less names
	// that look like credentials, with Env set and Unset removed.
	Env   map[string]string
	Unset []string

	Stdin          io.Reader // nil for none
	Stdout, Stderr io.Writer // nil to discard; written from different goroutines

	// Grace is the time from TERM to KILL, and how long output is awaited from
	// processes that the command leaves behind. Zero means DefaultGrace.
	Grace time.Duration

	// Abandon lets those processes live on. Otherwise they end with Providers.Close.
	Abandon bool

	// OrSh lets sh stand in for an Argv[0] of "bash" on a machine that has none.
	OrSh bool

	// inherits, if set, names all that is kept of the login environment.
	inherits []string
}

// Exit is how a command ended.
type Exit struct {
	Code   int    // as a shell gives it: 128 plus the number for a signal
	Signal string // such as "SIGTERM", or ""

	// Leftovers is nil if no process of the command is left.
	Leftovers *Leftovers
}

// Leftovers are the processes that outlive a command, or are still being ended.
type Leftovers struct{ job *jobs.Job }

// Terminate starts ending them.
func (l *Leftovers) Terminate() { l.job.Stop() }

// Wait returns once they are gone.
func (l *Leftovers) Wait(ctx context.Context) error { return l.job.WaitGone(ctx) }

// Run runs a command at most once, and returns after its last output. A lost
// link only delays it, unless it has Stdin. Cancelling ctx ends its whole process
// tree, and Run then reports how it ended, or UnknownOutcome if that cannot be
// confirmed soon. A failing status is no error.
func (s *Subprocess) Run(ctx context.Context, command Command) (Exit, error) {
	if err := command.validate(); err != nil {
		return Exit{}, err
	}
	h := s.providers.host(command.Dir.Machine)
	input := &touchedReader{Reader: command.Stdin}
	if command.Stdin != nil {
		command.Stdin = input
	}
	exit, err := h.run(ctx, command, false)
	// Its shell had died while it waited, or the link had.
	tries := persistence{wait: h.reconnectWait(ctx)}
	for errors.Is(err, jobs.ErrNotStarted) && !input.touched.Load() && ctx.Err() == nil && tries.again(errors.Is(err, shell.ErrLost)) {
		exit, err = h.run(ctx, command, true)
	}

	switch refused, isRefused := errors.AsType[*jobs.RefusedError](err); {
	case isRefused:
		return Exit{}, h.refusal(command, refused)
	case errors.Is(err, jobs.ErrUnknownOutcome):
		return Exit{}, errorf(UnknownOutcome, "%s: %w", h.label(), err)
	case ctx.Err() != nil && (errors.Is(err, jobs.ErrNotStarted) || errors.Is(err, context.Cause(ctx))):
		return Exit{Code: 128 + 15, Signal: "SIGTERM"}, nil
	case errors.Is(err, jobs.ErrNotStarted):
		return Exit{}, h.unavailable(ctx, h.suspectRoom(err))
	}
	return exit, err
}

// suspectRoom adds the usual reason why a job cannot start on a link that works.
func (h *host) suspectRoom(err error) error {
	if !errors.Is(err, jobs.ErrNotStarted) || errors.Is(err, shell.ErrLost) {
		return err
	}
	return fmt.Errorf("%w: if %s is full, free some space there", err, path.Dir(h.privateArea()))
}

func (c Command) validate() error {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return errorf(BadInput, "invalid argv: expected a non-empty program name at argv[0]")
	}
	variables := slices.Clone(c.Unset)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return errorf(BadInput, "%q cannot name an environment variable: leave out the = and give the value apart", name)
		}
		variables = append(variables, name+"="+c.Env[name])
	}
	if slices.ContainsFunc(slices.Concat(c.Argv, variables), func(text string) bool { return len(text) >= maxArgument }) {
		return &Error{Code: NoProgram, Errno: "E2BIG", Message: "an argument is longer than the system's limit of 128 KiB: pass it in a file or on stdin"}
	}
	return cmp.Or(checkNoNUL("an argument", c.Argv...), checkNoNUL("an environment variable", variables...),
		checkPlace(c.Dir), c.Policy.validate())
}

func (h *host) refusal(command Command, refused *jobs.RefusedError) error {
	reason := cmp.Or(map[string]string{
		"ENOENT": "it does not exist", "ENOTDIR": "it is not a folder", "EACCES": "permission denied", "ELOOP": "its links form a loop",
	}[refused.Code], "the machine could not start it")
	err := errorf(NoProgram, "cannot run %q on %s: %s; check its name, its mode and the login PATH", command.Argv[0], h.label(), reason)
	if refused.Folder {
		err = errorf(NoWorkingFolder, "cannot work in %q on %s: %s; name a folder that you may enter", command.Dir.Path, h.label(), reason)
	}
	err.Errno = refused.Code
	return err
}

// linkForJob readies the connection. afresh distrusts the waiting shells and the private folder.
func (h *host) linkForJob(ctx context.Context, afresh bool) (*link, error) {
	on, err := h.link(ctx)
	if err != nil {
		return nil, err
	}
	if afresh {
		if err := h.holdAgain(ctx); err != nil {
			return nil, err
		}
		// Only now, or a shell might yet be primed in the old folder.
		on.warm.Drain()
	}
	// On a new link, it starts together with the shells.
	on.environment.Prepare()
	return on, nil
}

// prime gives a warm shell its head start.
func (l *link) prime(s *shell.Shell) {
	if on, ok := l.resident.Peek(); ok {
		l.folder.Prime(s, on.facts.setsid)
	}
}

// run makes one attempt.
func (h *host) run(ctx context.Context, command Command, afresh bool) (Exit, error) {
	on, err := h.linkForJob(ctx, afresh)
	if err != nil {
		return Exit{}, err
	}
	waiting, err := on.takeShell(ctx)
	if err != nil {
		return Exit{}, h.notStarted(ctx, on, err)
	}
	defer on.warm.Fill()
	if waiting != nil {
		defer waiting.Close()
	}
	spec, err := h.specOf(ctx, on, command)
	if err != nil {
		return Exit{}, h.notStarted(ctx, on, err)
	}

	trailer := trailerFor(ctx, h.machine, "")
	spec.Trailer = trailer.script
	job := jobs.New(spec, h.folder, pinned{h, on})
	result, err := job.Run(ctx, waiting)
	trailer.accept(result.Trailer)
	h.providers.inBackground(job.Release)
	if errors.Is(err, jobs.ErrNotStarted) && on.lost() {
		err = errLostBeforeStart
	}

	exit := Exit{Code: result.Code, Signal: result.Signal}
	if result.Lingering {
		exit.Leftovers = &Leftovers{job}
	}
	return exit, err
}

var errLostBeforeStart = fmt.Errorf("%w, so %w", shell.ErrLost, jobs.ErrNotStarted)

// notStarted lets a failure that came from a dead link be tried again.
func (h *host) notStarted(ctx context.Context, on *link, err error) error {
	if CodeOf(err) == "" && ctx.Err() == nil {
		if on.settle(); on.lost() {
			return errLostBeforeStart
		}
	}
	return h.unavailable(ctx, err)
}

func (h *host) specOf(ctx context.Context, on *link, command Command) (jobs.Spec, error) {
	session, err := on.session(ctx)
	if err != nil {
		return jobs.Spec{}, err
	}
	if h.folder.Path() == "" {
		return jobs.Spec{}, errors.New("commands need a private folder, and none of /dev/shm, /var/tmp, /tmp and the home folder takes one: free some space")
	}
	if command.Policy.Mode != FullAccess {
		on.confinement.Prepare() // While the rc files run.
	}
	environment, err := on.environment.Get(ctx)
	if err != nil {
		return jobs.Spec{}, err
	}
	if command.OrSh && command.Argv[0] == "bash" && !session.facts.Bash {
		command.Argv = append([]string{"sh"}, command.Argv[1:]...)
	}
	if command.inherits != nil {
		environment = environment.Only(command.inherits...)
	}
	setup := environment.With(command.Env, command.Unset)
	argv, err := h.confine(ctx, on, command.Policy, session.facts.tempDir, slices.Concat(setup.Prefix, command.Argv))
	return jobs.Spec{
		Dir: command.Dir.Path, Argv: argv, Program: command.Argv[0],
		SearchPath: setup.SearchPath, Environment: setup.Script, Setsid: session.facts.setsid,
		Stdin: command.Stdin, Stdout: command.Stdout, Stderr: command.Stderr,
		Grace: cmp.Or(command.Grace, DefaultGrace), Abandon: command.Abandon,
	}, cmp.Or(err, context.Cause(ctx))
}

func (h *host) confine(ctx context.Context, on *link, policy Policy, tempDir string, argv []string) ([]string, error) {
	if policy.Mode == FullAccess {
		return argv, nil
	}
	// No refusal rests on memory: bubblewrap may have been installed since.
	on.confinement.ForgetIf(lacksSandbox)
	confinement, err := on.confinement.Get(ctx)
	if err != nil {
		return nil, err
	}
	if confinement.Sandbox == nil {
		return nil, h.unconfinable(policy.Mode, confinement.Reason)
	}
	profile := confine.Profile{Private: h.privateArea(), SharePIDs: policy.SharePIDs, TempDir: tempDir}
	if policy.Mode == WorkspaceWrite {
		profile.Workspace = policy.Workspace
	}
	if argv, err = confinement.Sandbox.Wrap(profile, argv); err != nil {
		return nil, h.unconfinable(policy.Mode, err.Error())
	}
	return argv, nil
}

func (h *host) unconfinable(mode Mode, reason string) error {
	return errorf(SandboxUnavailable, "%s cannot be enforced on %s, because %s, so the command was not run: "+
		"install bubblewrap there, approve this command with danger-full-access, or switch the session to that mode", mode, h.label(), reason)
}

// touchedReader tells whether input may have been consumed.
type touchedReader struct {
	io.Reader
	touched atomic.Bool
}

func (r *touchedReader) Read(buffer []byte) (int, error) {
	r.touched.Store(true)
	return r.Reader.Read(buffer)
}
