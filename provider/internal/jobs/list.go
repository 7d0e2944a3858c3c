package jobs

import (
	"context"
	_ "embed"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed list.sh
var listSource string

// List is the script that lists the jobs that run, whichever client started them.
var List = shell.Library(listSource)

// Running is a job of which a process lives.
type Running struct {
	ID      string    `json:"id"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"` // by this computer's clock
	Command string    `json:"command"`

	// OnLease says that the machine has lost its client, and ends the job when the lease runs out.
	OnLease bool `json:"onLease"`

	dir string
}

// ParseList reads the answer to List. It leaves out a job that ended while it was looked at.
func ParseList(reply shell.Reply) []Running {
	const idLength = 8
	now, _ := strconv.ParseInt(reply.Line("now"), 10, 64)
	var running []Running
	for _, job := range reply.Groups("job") {
		dir := string(job[0].Data)
		id, named := strings.CutPrefix(path.Base(dir), "job-")
		pid, pidErr := strconv.Atoi(job.Line("pid"))
		wholeSeconds, _, _ := strings.Cut(job.Line("started"), ".")
		started, startErr := strconv.ParseInt(wholeSeconds, 10, 64)
		if !named || len(id) < idLength || strings.ContainsRune(dir, 0) || pidErr != nil || startErr != nil {
			continue
		}
		running = append(running, Running{
			ID: strings.ToLower(id[:idLength]), PID: pid, Command: withoutSandbox(job.Line("command")), OnLease: job.Has("vacant"),
			Started: time.Now().Add(time.Duration(started-now) * time.Second).Truncate(time.Second), dir: dir,
		})
	}
	return running
}

// withoutSandbox drops bubblewrap, the one runner that stays in the process list.
func withoutSandbox(command string) string {
	program, _, _ := strings.Cut(command, " ")
	if _, inner, wrapped := strings.Cut(command, " -- "); wrapped && path.Base(program) == "bwrap" {
		command = inner
	}
	return strings.TrimSpace(command)
}

// End stops the job's process tree and waits for that. ask runs a script that is safe to repeat.
func (r Running) End(ctx context.Context, grace time.Duration, ask func(context.Context, string) (shell.Reply, error)) error {
	if _, err := ask(ctx, shell.Command("end_job", r.dir, exactSeconds(grace))); err != nil {
		return err
	}
	return awaitEnd(ctx, r.dir, grace+killPatience, ask)
}
