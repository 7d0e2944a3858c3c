// Package prompt puts a login's questions to the person at the terminal or,
// with none, to the program in SSH_ASKPASS. It never touches stdin or stdout,
// which carry data.
package prompt

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/sshpool"
)

// Prompter asks one question at a time.
type Prompter struct{ turn chan struct{} }

// New returns a Prompter.
func New() *Prompter { return &Prompter{turn: make(chan struct{}, 1)} }

// Ask chooses between terminal and SSH_ASKPASS as OpenSSH does, heeding
// SSH_ASKPASS_REQUIRE, except that it needs no DISPLAY.
func (p *Prompter) Ask(ctx context.Context, question sshpool.Question) (sshpool.Answer, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return sshpool.Answer{}, context.Cause(ctx)
	}

	program, require := os.Getenv("SSH_ASKPASS"), os.Getenv("SSH_ASKPASS_REQUIRE")
	if require == "never" {
		program = ""
	}
	if program == "" || require != "force" && require != "prefer" {
		if terminal, err := openTerminal(); err == nil {
			defer terminal.close()
			typed, err := terminal.ask(ctx, render(question), question.Echo || isYesOrNo(question))
			return answer(question, typed), err
		}
	}
	if program == "" {
		return sshpool.Answer{}, fmt.Errorf("%w (no terminal, and no SSH_ASKPASS)", sshpool.ErrNobodyToAsk)
	}
	return askProgram(ctx, program, question)
}

func isYesOrNo(question sshpool.Question) bool {
	return question.Kind == sshpool.Reconnect || question.HostKey != nil
}

func answer(question sshpool.Question, typed string) sshpool.Answer {
	if !isYesOrNo(question) {
		return sshpool.Answer{Text: typed}
	}
	typed = strings.TrimSpace(typed)
	if key := question.HostKey; key != nil {
		return sshpool.Answer{Yes: strings.EqualFold(typed, "yes") || typed == key.Offered.Fingerprint}
	}
	return sshpool.Answer{Yes: strings.HasPrefix(strings.ToLower(typed), "y")}
}

// render starts the server's own words with who sent them, as ssh does, so that
// they cannot pass for a question of ours or of another host.
func render(question sshpool.Question) string {
	var text strings.Builder
	if question.Again {
		text.WriteString("That was not accepted.\n")
	}
	if key := question.HostKey; key != nil {
		if len(key.Known) == 0 {
			fmt.Fprintf(&text, "The host key of %s is not known.\n", key.Host)
		} else {
			fmt.Fprintf(&text, "The host key of %s has changed. Unless you expect that, this may be another machine.\n", key.Host)
		}
		for _, known := range key.Known {
			fmt.Fprintf(&text, "  known:   %s\n", known)
		}
		fmt.Fprintf(&text, "  offered: %s\n", key.Offered)
	}
	if isYesOrNo(question) {
		return printable.Text(text.String() + question.Text + " (yes/no) ")
	}
	sender := "(" + cmp.Or(question.Hop, question.Machine) + ") "
	for line := range strings.Lines(question.Instruction) {
		text.WriteString(sender + strings.TrimRight(line, "\r\n") + "\n")
	}
	return printable.Text(text.String() + sender + question.Text)
}
