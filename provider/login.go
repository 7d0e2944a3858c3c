package provider

import (
	"context"

	"github.com/dshremote/dshremote/provider/internal/environment"
)

// login is an environment that was captured while we held a folder.
type login struct {
	environment *environment.Environment
	folder      string
}

// logIn runs the user's rc files, unless this link only resumes one that did: each
// run may take seconds and leave a daemon. The same folder means the same account,
// node and boot.
func (l *link) logIn(ctx context.Context) (*environment.Environment, error) {
	h := l.host
	if last := h.lastLogin.Load(); last != nil {
		if _, err := l.session(ctx); err != nil || last.folder == l.folder.Path() {
			return last.environment, err
		}
	}
	<-l.seated.Done()
	// This computer's environment is the user's already.
	captured, err := environment.Capture(ctx, l.opener, pinned{h, l}, h.machine != "", l.distributionVariables())
	if err != nil || captured.AgentForwarded || l.distribution() != nil {
		return captured, err
	}
	if _, err := l.session(ctx); err == nil && l.folder.Path() != "" {
		h.lastLogin.Store(&login{captured, l.folder.Path()})
	}
	return captured, nil
}
