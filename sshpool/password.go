package sshpool

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/machines"
)

// passwordPrompt matches how PAM and its kin ask for the account's password.
// Anything else may want a code, and so is never answered from store or stored.
var passwordPrompt = regexp.MustCompile(`(?i)^\s*(\(\S+\) )?(\S+'s )?password( for \S+)?\s*:\s*$`)

var errBatchMode = errors.New("BatchMode in ssh_config forbids asking")

// passwordState follows the password through a login.
type passwordState struct {
	stored string // It is emptied once sent, so that it is never refused twice.
	looked bool

	pending    *Answer // Sent in the current attempt.
	fromStore  bool
	withOthers bool // The current attempt also asked for something else.

	wrong    bool
	refused  []passwordTry
	accepted *Answer // Typed, and taken by the server.
	done     bool    // A password was taken, so a second prompt like it wants something else.
}

type passwordTry struct{ method, password string }

func (l *login) passwordName() machines.SecretName {
	return machines.PasswordFor(l.endpoint.Account(), ssh.FingerprintSHA256(l.hostKey))
}

func (l *login) hasStoredPassword() bool {
	state := &l.auth.password
	if !state.looked {
		state.looked, state.stored = true, l.recall(l.passwordName())
	}
	return state.stored != ""
}

func (l *login) givePassword(question Question) (string, error) {
	a, state := &l.auth, &l.auth.password
	if l.hasStoredPassword() {
		state.pending, state.fromStore, state.stored = &Answer{Text: state.stored}, true, ""
	} else {
		question.Kind, question.Again, question.MayRemember = Password, state.wrong, l.endpoint.Owner != "" && !state.done
		answer, err := l.askSecret(question)
		if err != nil && state.wrong {
			return "", a.giveUp("another password, as the last was refused", err)
		} else if err != nil {
			return "", a.giveUp("a password", err)
		}
		state.pending, state.fromStore = &answer, false
	}
	// An SSH_ASKPASS that is a script repeats itself, and three refusals lock many an account.
	if slices.Contains(state.refused, passwordTry{a.method, state.pending.Text}) {
		state.pending, a.prompts[a.method] = nil, l.endpoint.Prompts
		return "", errors.New("the server has refused that password already")
	}
	a.sentSecret, a.mayAwaitApproval = true, true
	return state.pending.Text, nil
}

// answerChallenge puts each of the server's prompts to a person, as it was sent.
func (l *login) answerChallenge(title, instruction string, prompts []string, echo []bool) ([]string, error) {
	a, state := &l.auth, &l.auth.password
	instruction = strings.TrimSpace(title + "\n" + instruction)
	if len(prompts) == 0 && instruction != "" {
		l.note("the server says: %.2000s", instruction)
		a.mayAwaitApproval, a.instructed = true, true
	}
	answers := make([]string, len(prompts))
	for i, text := range prompts {
		a.challenged = true
		question := Question{Kind: Challenge, Instruction: instruction, Text: text, Echo: echo[i]}
		if passwordPrompt.MatchString(text) && !echo[i] && state.pending == nil && !state.done {
			password, err := l.givePassword(question)
			if err != nil {
				return nil, err
			}
			answers[i] = password
			if state.fromStore {
				continue // The instruction is still to be shown.
			}
		} else {
			answer, err := l.askSecret(question)
			if err != nil {
				return nil, a.giveUp("an answer to "+strings.Trim(text, ": \r\n"), err)
			}
			answers[i], state.withOthers = answer.Text, true
			a.neededPerson, a.sentSecret = true, true
		}
		instruction = ""
	}
	l.restartClock()
	return answers, nil
}

func (l *login) askSecret(question Question) (Answer, error) {
	if l.endpoint.Batch {
		return Answer{}, errBatchMode
	}
	if question.Kind != Passphrase {
		l.auth.mayAwaitApproval = true
	}
	answer, err := l.askPerson(question)
	answer.Remember = question.MayRemember && (answer.Remember || l.endpoint.Remember)
	return answer, err
}

func (l *login) settlePassword(accepted bool) {
	state := &l.auth.password
	switch {
	case state.pending == nil:
	case accepted:
		if !state.fromStore {
			l.auth.neededPerson = l.auth.neededPerson || !state.pending.Remember
			if !state.done {
				state.accepted = state.pending
			}
		}
		state.done = true
	default:
		state.wrong = true
		if state.withOthers { // It may have been the code that was wrong.
			break
		}
		state.refused = append(state.refused, passwordTry{l.auth.method, state.pending.Text})
		if state.fromStore {
			l.note("the remembered password was refused and is forgotten")
			if err := l.pool.secrets.Forget(l.endpoint.Owner, l.passwordName()); err != nil {
				l.note("%v", err)
			}
		}
	}
	state.pending, state.withOthers = nil, false
}

func (l *login) rememberSecrets() {
	if typed := l.auth.password.accepted; typed != nil && typed.Remember {
		l.remember(l.passwordName(), typed.Text)
	}
}

func (l *login) recall(name machines.SecretName) string {
	defer l.pause()()
	secret, err := l.pool.secrets.Get(l.endpoint.Owner, name)
	if err != nil {
		l.note("cannot read the remembered %s: %v", name, err)
	}
	return secret
}

func (l *login) remember(name machines.SecretName, secret string) {
	if err := l.pool.secrets.Set(l.endpoint.Owner, name, secret); err != nil {
		l.note("%v", err)
	} else {
		l.note("the %s is now in the OS keyring", name)
	}
}
