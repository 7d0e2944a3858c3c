// Package conntest is the connection test. It logs in afresh, tries what the
// providers will need, and reports each stage as it ends.
package conntest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

// The stages after those of sshpool.
const (
	StageShell       sshpool.Stage = "shell"
	StageSFTP        sshpool.Stage = "sftp"
	StageRoundTrip   sshpool.Stage = "round trip"
	StageSystem      sshpool.Stage = "system"
	StageSearch      sshpool.Stage = "search"
	StageConfinement sshpool.Stage = "confinement"
)

const stageTimeout = 30 * time.Second

// Status is how a step ended.
type Status string

// A warning limits what works on the machine. A failure ends the test.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Step is a finished stage or, with no Stage, a note. Its text is printable.
type Step struct {
	Stage sshpool.Stage `json:"stage,omitempty"`
	// Hop is the jump host concerned, or empty for the machine itself.
	Hop          string  `json:"hop,omitempty"`
	Status       Status  `json:"status"`
	Milliseconds float64 `json:"ms,omitempty"`
	Detail       string  `json:"detail"`
	Fix          string  `json:"fix,omitempty"`
	// HostKey is set when a host key was refused.
	HostKey *sshpool.HostKeyError `json:"hostKey,omitempty"`
}

// Report is the whole outcome.
type Report struct {
	OK    bool            `json:"ok"`
	Steps []Step          `json:"steps"`
	Facts *provider.Facts `json:"facts,omitempty"`
}

type test struct {
	report   Report
	progress func(Step)
	lastStep time.Time
}

// Run tests m, which need not be saved, and calls progress with each step. If m
// is saved as it is and logs in, every process may try a refused login again.
// The error is the failure that the last step describes.
func Run(ctx context.Context, client *dshremote.Client, m machines.Machine, progress func(Step)) (Report, error) {
	t := &test{progress: progress, lastStep: time.Now()}
	if _, isDistro := m.Distro(); isDistro {
		return t.distro(ctx, m)
	}
	conn, disconnect, err := client.Pool.Probe(ctx, m, func(event sshpool.Event) {
		step := Step{Stage: event.Stage, Hop: event.Hop, Status: OK, Detail: event.Detail}
		if event.Stage == "" {
			step.Status = Warning
		}
		t.add(step, event.Took)
	})
	if err != nil {
		t.add(connectFailure(err), time.Since(t.lastStep))
		return t.report, err
	}
	defer disconnect()
	if err := client.Machines.MarkTested(m); err != nil {
		t.add(Step{Status: Warning, Detail: err.Error()}, 0)
	}
	if err := t.inspect(ctx, conn); err != nil {
		return t.report, fmt.Errorf("logged in to %s, but %w", m.Destination, err)
	}
	t.report.OK = true
	return t.report, nil
}

func connectFailure(err error) Step {
	step := Step{Stage: sshpool.StageConfig, Status: Failed, Detail: err.Error()}
	if failure, isFailure := errors.AsType[*sshpool.Error](err); isFailure {
		step.Stage, step.Hop, step.Detail, step.Fix = failure.Stage, failure.Hop, failure.Err.Error(), failure.Fix
	}
	step.HostKey, _ = errors.AsType[*sshpool.HostKeyError](err)
	return step
}

func (t *test) inspect(ctx context.Context, conn *sshpool.Conn) error {
	facts, took, err := timed(ctx, func(ctx context.Context) (provider.Facts, error) {
		return provider.Inspect(ctx, dshremote.SSHTransport(conn))
	})
	if err != nil {
		step := Step{Stage: StageShell, Status: Failed, Detail: err.Error(), Fix: "check that `ssh HOST sh -c true` works, and what the account's start-up files run"}
		if _, _, sftpErr := timed(ctx, sftpHome(conn)); sftpErr == nil && ctx.Err() == nil {
			step.Fix = "SFTP works, but a shell is needed too: check the account's login shell and start-up files, and ForceCommand"
		}
		t.add(step, took)
		return fmt.Errorf("its shell does not work (%w): %s", err, step.Fix)
	}
	t.report.Facts = &facts
	t.add(Step{Stage: StageShell, Status: OK, Detail: fmt.Sprintf("%s, home %s", facts.Shell, facts.Home)}, took)

	const withoutSFTP = "large files go through the shell, which is slower; for SFTP, check Subsystem and MaxSessions in sshd_config, and that the start-up files print nothing"
	switch home, took, err := timed(ctx, sftpHome(conn)); {
	case err != nil:
		t.add(Step{Stage: StageSFTP, Status: Warning, Detail: err.Error(), Fix: withoutSFTP}, took)
	case !facts.SFTP:
		t.add(Step{Stage: StageSFTP, Status: Warning, Detail: "it shows other files than the shell, or gets no session beside it", Fix: withoutSFTP}, took)
	default:
		t.add(Step{Stage: StageSFTP, Status: OK, Detail: "starts in " + home}, took)
	}

	roundTrip, took, err := timed(ctx, conn.Ping)
	if err != nil {
		t.add(Step{Stage: StageRoundTrip, Status: Failed, Detail: err.Error(), Fix: "the connection did not last: check the network and the server's log"}, took)
		return fmt.Errorf("the connection did not last: %w", err)
	}
	t.add(Step{Stage: StageRoundTrip, Status: OK, Detail: "the least that a step costs"}, roundTrip)
	t.describe(facts)
	return nil
}

func (t *test) describe(facts provider.Facts) {
	if facts.Bash {
		t.add(Step{Stage: StageSystem, Status: OK, Detail: facts.System}, 0)
	} else {
		t.add(Step{Stage: StageSystem, Status: Warning, Detail: facts.System + ", with no bash", Fix: "scripts run in sh, and the model is told so"}, 0)
	}
	if !facts.UsesRipgrep() {
		t.add(Step{Stage: StageSearch, Status: OK, Detail: "find and grep, unless the login PATH leads to ripgrep 14 or later, which is faster"}, 0)
	} else {
		t.add(Step{Stage: StageSearch, Status: OK, Detail: fmt.Sprintf("ripgrep %s (%s)", facts.RipgrepVersion, facts.Ripgrep)}, 0)
	}
	switch confinement := facts.Confinement; {
	case confinement.Sandbox == nil:
		t.add(Step{Stage: StageConfinement, Status: Warning, Detail: "none: " + confinement.Reason, Fix: "commands run only with full access until bubblewrap works there"}, 0)
	case confinement.Sandbox.OpenToWindows:
		t.add(Step{Stage: StageConfinement, Status: Warning, Detail: confinement.Sandbox.Name + ", partial: a command can start Windows programs", Fix: "install bubblewrap for full enforcement"}, 0)
	case confinement.Sandbox.Enforcement != "full":
		t.add(Step{Stage: StageConfinement, Status: Warning, Detail: confinement.Sandbox.Name + ", partial on this kernel", Fix: "install bubblewrap for full enforcement"}, 0)
	default:
		t.add(Step{Stage: StageConfinement, Status: OK, Detail: confinement.Sandbox.Name}, 0)
	}
	if facts.Obstacle != "" {
		t.add(Step{Status: Warning, Detail: facts.Obstacle, Fix: "let this account write in /dev/shm or /var/tmp, or free some space there"}, 0)
	}
}

func (t *test) add(step Step, took time.Duration) {
	step.Detail, step.Fix = printable.Line(step.Detail), printable.Line(step.Fix)
	step.Milliseconds = float64(took.Microseconds()) / 1000
	t.report.Steps, t.lastStep = append(t.report.Steps, step), time.Now()
	t.progress(step)
}

func timed[T any](ctx context.Context, stage func(context.Context) (T, error)) (T, time.Duration, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stageTimeout, fmt.Errorf("no answer within %v", stageTimeout))
	defer cancel()
	start := time.Now()
	result, err := stage(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, time.Since(start), err
}

func sftpHome(conn *sshpool.Conn) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		client, release, err := conn.SFTP(ctx)
		if err != nil {
			return "", err
		}
		defer release(true)
		defer context.AfterFunc(ctx, func() { release(true) })()
		return client.Getwd()
	}
}
