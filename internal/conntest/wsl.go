package conntest

import (
	"context"
	"fmt"
	"time"

	"github.com/dshremote/dshremote/internal/wsl"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

// The stages that a WSL distribution has in place of those of a login.
const (
	StageWSL    sshpool.Stage = "wsl"
	StageDrives sshpool.Stage = "drives"
)

func (t *test) distro(ctx context.Context, m machines.Machine) (Report, error) {
	conn, err := wsl.Dial(ctx, m)
	if err != nil {
		t.add(Step{Stage: StageWSL, Status: Failed, Detail: err.Error()}, time.Since(t.lastStep))
		return t.report, err
	}
	defer conn.Close()
	distribution := conn.Distribution()
	t.add(Step{Stage: StageWSL, Status: OK, Detail: distribution.Name + " is running"}, time.Since(t.lastStep))

	facts, took, err := timed(ctx, func(ctx context.Context) (provider.Facts, error) { return provider.Inspect(ctx, conn) })
	if err != nil {
		t.add(Step{Stage: StageShell, Status: Failed, Detail: err.Error()}, took)
		return t.report, fmt.Errorf("started %s, but its shell does not work: %w", distribution.Name, err)
	}
	t.add(Step{Stage: StageShell, Status: OK, Detail: fmt.Sprintf("%s, home %s", facts.Shell, facts.Home)}, took)
	if distribution.AutomountRoot == "" {
		t.add(Step{Stage: StageDrives, Status: Warning, Detail: "none is mounted", Fix: "to use Windows paths, turn [automount] on in /etc/wsl.conf"}, 0)
	} else {
		t.add(Step{Stage: StageDrives, Status: OK, Detail: "under " + distribution.AutomountRoot}, 0)
	}
	t.describe(facts)
	t.report.OK, t.report.Facts = true, &facts
	return t.report, nil
}
