package provider

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed probe.sh
var probeSource string

var probeScript = shell.Library(probeSource)

// Confinement is a machine's sandbox, or the reason why it has none.
type Confinement = confine.Confinement

// Facts is what a machine has. It is probed once for each connection.
type Facts struct {
	System string `json:"system"` // as "uname -sm" gives it
	User   string `json:"user"`
	Home   string `json:"home"`
	Shell  string `json:"shell"`
	Bash   bool   `json:"bash"` // without it, scripts run in sh

	// Ripgrep is "" if there is none in the system's own folders.
	Ripgrep        string `json:"ripgrep,omitempty"`
	RipgrepVersion string `json:"ripgrepVersion,omitempty"`

	// Confinement is filled in by Inspect and Prepare.
	Confinement Confinement `json:"confinement"`

	// SFTP is filled in by Inspect. Without it, large files go through the shell.
	SFTP bool `json:"sftp"`

	// Obstacle is filled in by Inspect, if the place of our private folder rules out some commands.
	Obstacle string `json:"obstacle,omitempty"`

	// WSL is filled in by Inspect and Prepare, for a distribution.
	WSL *transport.Distribution `json:"wsl,omitempty"`

	setsid  string
	tempDir string
}

// probe learns all about a machine from its resident shell's first answer. Only a client that
// expects commands pays for the trial of sandboxes; another has it made while the rc files run.
func (l *link) probe(ctx context.Context, resident shell.Caller) (Facts, error) {
	script := probeScript
	if l.keepsShells() {
		script += confine.Trial
	}
	reply, err := l.host.hold(ctx, resident, script)
	if err != nil {
		return Facts{}, err
	}
	if l.keepsShells() {
		l.confinement.Set(confine.Outcome(reply))
	}
	return parseFacts(reply)
}

func (l *link) trySandboxes(ctx context.Context) (Confinement, error) {
	on, err := l.session(ctx)
	if err != nil {
		return Confinement{}, err
	}
	reply, err := on.Call(ctx, confine.Trial)
	return confine.Outcome(reply), err
}

func parseFacts(reply shell.Reply) (Facts, error) {
	facts := Facts{
		System: reply.Line("system"), User: reply.Line("user"), Home: reply.Line("home"), Shell: reply.Line("shell"),
		Ripgrep: reply.Line("rg"), RipgrepVersion: parseRipgrepVersion(reply.Line("rg-version")),
		setsid: reply.Line("setsid"), tempDir: reply.Line("temp"), Bash: reply.Line("bash") != "",
	}
	if missing := strings.Fields(reply.Line("missing")); len(missing) > 0 {
		return facts, fmt.Errorf("it lacks %q, which every POSIX system should have: install coreutils and util-linux, or busybox", missing)
	}
	return facts, nil
}

// Prepare connects to a machine and readies it for commands, so that the next
// one pays for neither. With recheck, a machine that had no sandbox is probed again.
func (p *Providers) Prepare(ctx context.Context, machine string, recheck bool) (Facts, error) {
	return despiteDrops(ctx, p.host(machine), func(link *link) (Facts, error) {
		if recheck {
			link.confinement.ForgetIf(lacksSandbox)
		}
		link.environment.Prepare()
		facts, err := link.inspect(ctx)
		if err == nil {
			link.warm.Fill()
			_, err = link.environment.Get(ctx)
		}
		return facts, err
	})
}

func lacksSandbox(c Confinement) bool { return c.Sandbox == nil }

// Inspect probes a connection that belongs to no Providers, and leaves nothing behind.
func Inspect(ctx context.Context, conn transport.Conn) (Facts, error) {
	p := New(Config{WarmShells: 1}) // So it probes as a client that expects commands does.
	defer p.Close()
	link, err := p.host("").adopt(conn, machines.Machine{})
	if err != nil {
		return Facts{}, err
	}
	facts, err := link.inspect(ctx)
	if err == nil {
		facts.SFTP, _ = link.hasSFTP.Get(ctx) // An error is one more way not to have it.
		facts.Obstacle = link.host.obstacle(facts.Confinement.Sandbox)
	}
	return facts, err
}

func (h *host) obstacle(sandbox *confine.Sandbox) string {
	if h.folder.Path() == "" {
		return "commands and search cannot run, because there is no room for our private folder"
	}
	if sandbox != nil {
		if _, err := sandbox.Wrap(confine.Profile{Workspace: "/any/workspace", Private: h.privateArea()}, nil); err != nil {
			return "commands cannot run under workspace-write, because " + err.Error()
		}
	}
	return ""
}

func (l *link) inspect(ctx context.Context) (Facts, error) {
	on, err := l.session(ctx)
	if err != nil {
		return Facts{}, err
	}
	facts := on.facts
	facts.WSL = l.distribution()
	facts.Confinement, err = l.confinement.Get(ctx)
	return facts, err
}
