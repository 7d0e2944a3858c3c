package sshpool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// A server that takes this long to accept an answer is waiting for a person.
const slowestMachine = 3 * time.Second

// authentication is the progress of a login after the host key.
type authentication struct {
	trying   string   // What the server is judging now.
	accepted []string // Factors that it has taken.
	rejected []string
	allowed  []string // The methods that it offers now.
	problems []string // Why a key could not be used.
	fatal    error    // The library would drop an error from a callback and go on.

	keys         []*key // Those not yet offered.
	keysLoaded   bool
	agentProblem string

	prompts    map[string]int // Attempts that the server has refused, by method.
	method     string         // That of the current attempt.
	challenged bool           // The current keyboard-interactive attempt has asked something.
	instructed bool           // It has shown a text with no question.
	began      time.Duration  // How far into the stage the current attempt began.
	password   passwordState

	neededPerson     bool
	sentSecret       bool
	mayAwaitApproval bool
}

// nextMethod is called before each attempt. Choosing here, one key at a time,
// lets a method repeat and a bad key be passed over, and tells us what worked.
func (l *login) nextMethod(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	a := &l.auth
	if a.fatal != nil {
		if keys := slices.DeleteFunc(slices.Clone(a.rejected), func(tried string) bool { return slices.Contains(l.endpoint.Methods, tried) }); len(keys) > 0 {
			a.fatal = fmt.Errorf("the server refused %s, so %w", strings.Join(keys, ", "), a.fatal)
		}
		return nil, &Error{Err: a.fatal, Fix: l.answerFix(a.fatal), Refused: true}
	}
	if l.ctx.Err() != nil {
		return nil, context.Cause(l.ctx)
	}
	if a.method != "" {
		l.settle(len(state.PartialSuccessMethods) > len(a.accepted))
	}
	a.allowed = state.AllowedMethods
	l.restartClock()

	for _, method := range l.endpoint.Methods {
		if !slices.Contains(a.allowed, method) {
			continue
		}
		if attempt := l.attempt(method); attempt != nil {
			a.method, a.challenged, a.instructed, a.began = method, false, false, time.Since(l.stageStart)
			return attempt, nil
		}
	}
	return nil, l.refusal()
}

func (l *login) attempt(method string) ssh.AuthMethod {
	a := &l.auth
	if method == "publickey" {
		if next := l.nextKey(); next != nil {
			a.trying = next.name
			return ssh.PublicKeys(next)
		}
		return nil
	}
	if a.prompts[method] >= l.endpoint.Prompts || l.endpoint.Batch && !l.hasStoredPassword() {
		return nil
	}
	a.trying = method
	switch method {
	case "password":
		return ssh.PasswordCallback(func() (string, error) {
			return l.givePassword(Question{Text: fmt.Sprintf("%s@%s's password: ", l.endpoint.User, l.endpoint.Host)})
		})
	case "keyboard-interactive":
		return ssh.KeyboardInteractive(l.answerChallenge)
	}
	return nil
}

// settle records the server's verdict on the current attempt.
func (l *login) settle(accepted bool) {
	a := &l.auth
	l.settlePassword(accepted)
	if accepted {
		a.accepted = append(a.accepted, a.trying)
		a.mayAwaitApproval = true
		// A push asks us nothing. It shows only by its announcement, or by the wait.
		slow := a.method != "publickey" && time.Since(l.stageStart)-a.began > slowestMachine
		a.neededPerson = a.neededPerson || slow || a.instructed && !a.challenged
		return
	}
	a.prompts[a.method]++
	if a.method == "keyboard-interactive" && !a.challenged {
		a.prompts[a.method] = l.endpoint.Prompts // It has nothing to ask, so there is nothing to retype.
	} else if a.trying != "" && !slices.Contains(a.rejected, a.trying) {
		a.rejected = append(a.rejected, a.trying)
	}
}

// succeeded closes the books on a login and says how it was made.
func (l *login) succeeded() string {
	if l.auth.method == "" {
		return l.endpoint.User + ", with no credentials"
	}
	l.settle(true)
	return l.endpoint.User + ", with " + strings.Join(l.auth.accepted, ", then ")
}

func (l *login) refusal() *Error {
	a := &l.auth
	text := "permission denied for " + l.endpoint.Account()
	if len(a.accepted) > 0 {
		text += " after " + strings.Join(a.accepted, " and ")
	}
	text += "; the server takes " + strings.Join(a.allowed, ", ")
	if len(a.rejected) > 0 {
		text += " and refused " + strings.Join(a.rejected, ", ")
	}
	if a.agentProblem != "" {
		text += "; " + a.agentProblem
	}
	return &Error{Err: errors.New(text), Fix: l.refusalFix() + a.unsupportedHint(), Refused: true}
}

func (l *login) refusalFix() string {
	a := &l.auth
	takes := func(method string) bool { return slices.Contains(a.allowed, method) }
	asks := takes("password") || takes("keyboard-interactive")
	switch {
	case len(a.problems) > 0:
		return strings.Join(a.problems, "; ")
	case a.sentSecret:
		return "check the user name and what you typed"
	case asks && l.endpoint.Batch:
		return "BatchMode in ssh_config forbids asking for a password or code"
	case takes("publickey") && len(a.rejected) > 0:
		return "check the user name, and that the key is in that account's ~/.ssh/authorized_keys"
	case takes("publickey") && slices.Contains(l.endpoint.Methods, "publickey"):
		return "there was no key to offer; name one with --identity, or load one with ssh-add"
	case asks || takes("publickey"):
		return "check PreferredAuthentications and the other login settings in ssh_config"
	}
	return "have the server allow publickey, password or keyboard-interactive for this account"
}

// unsupportedHint explains why ssh may get in where we do not.
func (a *authentication) unsupportedHint() string {
	for _, method := range a.allowed {
		if !a.sentSecret && (strings.HasPrefix(method, "gssapi-") || method == "hostbased") {
			return ". If ssh gets in by " + method + ", which is not supported, use it to install a key with ssh-copy-id"
		}
	}
	return ""
}

func (l *login) answerFix(err error) string {
	fixes := l.auth.problems
	if errors.Is(err, ErrNobodyToAsk) {
		fixes = append(fixes, "for unattended use, load a key into the agent or have the secret remembered (--remember)")
	}
	if len(fixes) == 0 {
		return ""
	}
	return strings.Join(fixes, "; ") + l.auth.unsupportedHint()
}

// cutShort explains a login that ended with no verdict. Only a network failure
// before any secret, person or push was involved is safe to repeat.
func (a *authentication) cutShort(err error, disconnected bool) *Error {
	mayHavePushed := a.method == "keyboard-interactive" || len(a.accepted) > 0
	failure := &Error{Err: err, Fix: "see the server's log", Refused: disconnected || a.sentSecret || a.neededPerson || mayHavePushed}
	if disconnected && strings.Contains(strings.ToLower(err.Error()), "too many") && !a.sentSecret {
		failure.Fix = "it gave up before the right key's turn; name that key with --identity, or use --password"
	}
	return failure
}

// giveUp ends the login at the next call of nextMethod.
func (a *authentication) giveUp(what string, err error) error {
	a.fatal = fmt.Errorf("the login needs %s: %w", what, err)
	return a.fatal
}
