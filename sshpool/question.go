package sshpool

import (
	"context"
	"errors"
)

// ErrNobodyToAsk is what a Prompter returns, wrapped or not, when it has no way
// to reach a person.
var ErrNobodyToAsk = errors.New("there is nobody to ask")

// Prompter puts questions to a person. Calls may be concurrent, and must return
// when ctx ends. Any error gives the login up.
type Prompter interface {
	Ask(ctx context.Context, question Question) (Answer, error)
}

// Kind tells what a Question wants.
type Kind string

// The first three want Answer.Text, and the others Answer.Yes.
const (
	Password   Kind = "password"
	Passphrase Kind = "passphrase"
	// Challenge is any other prompt of the server, such as for a one-time code.
	Challenge Kind = "challenge"

	// Reconnect comes before repeating a login that needed a person.
	Reconnect      Kind = "reconnect"
	UnknownHostKey Kind = "unknown-host-key"
	ChangedHostKey Kind = "changed-host-key"
)

// Question is one thing that a login needs to know. Instruction and Text may be
// the server's own bytes: show them as text only.
type Question struct {
	Kind    Kind   `json:"kind"`
	Machine string `json:"machine"`
	// Hop is the jump host that asks, or empty for the machine itself.
	Hop string `json:"hop,omitempty"`
	// Account is the user@host:port being logged in to.
	Account     string `json:"account"`
	Instruction string `json:"instruction,omitempty"`
	Text        string `json:"text"`
	// Echo allows showing the answer as it is typed.
	Echo bool `json:"echo,omitempty"`
	// MayRemember says that Answer.Remember would be heeded.
	MayRemember bool `json:"mayRemember,omitempty"`
	// Again says that the previous answer was wrong.
	Again bool `json:"again,omitempty"`
	// HostKey is set for the two host key kinds, whose safe answer is no.
	HostKey *HostKeyError `json:"hostKey,omitempty"`
}

// Answer is a person's reply.
type Answer struct {
	Text     string
	Yes      bool
	Remember bool
}
