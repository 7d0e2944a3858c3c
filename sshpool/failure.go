package sshpool

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dshremote/dshremote/jumphost"
)

// failure turns what the library returned into the stage, the cause and a fix.
func (l *login) failure(err error) *Error {
	failure, explained := errors.AsType[*Error](err)
	if !explained {
		failure = l.explain(err)
	}
	failure.Stage = l.stage
	if l.stage == StageLogin && l.banner != "" {
		failure.Err = fmt.Errorf("%w (the server says: %.500s)", failure.Err, strings.TrimSpace(l.banner))
	}
	return failure
}

func (l *login) explain(err error) *Error {
	// The library has no type for a disconnect message.
	_, farewell, disconnected := strings.Cut(err.Error(), "ssh: disconnect, ")
	switch cause := context.Cause(l.ctx); {
	case disconnected:
		err = fmt.Errorf("the server disconnected, %.500s", farewell)
	case errors.Is(cause, errTimeout):
		err = fmt.Errorf("%w from %s within %v", errTimeout, l.endpoint.Address(), l.limit)
	case errors.Is(cause, errWireLost) && !isProtocolError(err):
		err = fmt.Errorf("%s closed the connection", l.endpoint.Address())
	case cause != nil && !errors.Is(cause, errWireLost):
		return &Error{Err: cause}
	case l.stage != StageTCP && errors.Unwrap(err) != nil:
		err = errors.Unwrap(err) // Without "ssh: handshake failed".
	}

	switch l.stage {
	case StageTCP:
		return &Error{Err: err, Fix: dialFix(err)}
	case StageLogin:
		return l.auth.cutShort(err, disconnected)
	}
	if greeting := l.wire.greeting(); greeting != "" && !strings.HasPrefix(greeting, "SSH-") {
		err = fmt.Errorf("%w, after it sent %q", err, greeting)
	}
	if proxy, isProxy := l.wire.Conn.(*jumphost.Proxy); isProxy && !isProtocolError(err) {
		complaint := proxy.Complaint()
		if complaint != "" {
			err = fmt.Errorf("%w; the ProxyCommand says: %s", err, complaint)
		}
		// The command is often an ssh, with a login of its own.
		refused := strings.Contains(complaint, "Permission denied (") || strings.Contains(complaint, "Too many authentication failures")
		return &Error{Err: err, Fix: "check the ProxyCommand in ssh_config", Refused: refused}
	}
	return &Error{Err: err, Fix: handshakeFix(err)}
}

// isProtocolError tells the library's own objections, after which it closes the
// wire itself, from a wire that was lost.
func isProtocolError(err error) bool {
	return strings.HasPrefix(strings.TrimPrefix(err.Error(), "ssh: handshake failed: "), "ssh: ")
}
