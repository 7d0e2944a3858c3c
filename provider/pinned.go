package provider

import (
	"context"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// pinned steers a job through the link that started it for as long as that
// lasts, even if the machine has been edited or removed since. It is a jobs.Machine.
type pinned struct {
	host *host
	link *link
}

func (p pinned) Reach(ctx context.Context) (shell.Caller, error) {
	for _, on := range []*link{p.link, p.host.newest()} {
		if !on.lost() {
			return on.session(context.WithoutCancel(ctx))
		}
	}
	return p.host.session(waitingAsLongAs(ctx))
}

func (p pinned) Await(ctx context.Context) (_ shell.Caller, err error) {
	on := p.link
	if on.lost() {
		if on, err = p.host.awaitLink(ctx); err != nil {
			return nil, err
		}
	}
	return on.session(ctx)
}

// Call sends a script once, and waits for a lost link no longer than other calls do.
func (p pinned) Call(ctx context.Context, script string) (shell.Reply, error) {
	if !p.link.lost() {
		return p.callHere(ctx, script)
	}
	on, err := p.host.session(ctx)
	if err != nil {
		return nil, err
	}
	return on.Call(ctx, script)
}

func (p pinned) callHere(ctx context.Context, script string) (shell.Reply, error) {
	on, err := p.link.session(ctx)
	if err != nil {
		return nil, err
	}
	return on.Call(ctx, script)
}
