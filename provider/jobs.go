package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/jobs"
	"github.com/dshremote/dshremote/provider/internal/presence"
)

// Job is a command that runs on a machine, or that has left a process there.
type Job = jobs.Running

// Jobs lists, oldest first, what dshremote runs on a machine for this account,
// whichever computer or process started it.
func (s *Subprocess) Jobs(ctx context.Context, machine string) ([]Job, error) {
	reply, err := s.providers.host(machine).ask(ctx, jobs.List)
	running := jobs.ParseList(reply)
	slices.SortStableFunc(running, func(a, b Job) int { return a.Started.Compare(b.Started) })
	return running, err
}

// EndJob ends the whole process tree of a job, as a cancel would, and waits for that.
func (s *Subprocess) EndJob(ctx context.Context, machine, id string) error {
	h := s.providers.host(machine)
	running, err := s.Jobs(ctx, machine)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(running, func(job Job) bool { return strings.EqualFold(job.ID, id) })
	if at < 0 {
		return errorf(BadInput, "%s runs no job %q; it may have ended: see `dshremote jobs`", h.label(), id)
	}
	return h.unavailable(ctx, running[at].End(ctx, DefaultGrace, h.ask))
}

// MachinesInUse returns the ids of the machines on which a client of this computer
// works, or has died without tidying up. It connects to nothing.
func (p *Providers) MachinesInUse() []string {
	if p.config.StateDir == "" {
		return nil
	}
	return presence.Machines(p.config.StateDir)
}
