package sshpool

import (
	"context"
	"errors"

	"github.com/dshremote/dshremote/machines"
)

func keyQuestion(mismatch *HostKeyError) Question {
	if len(mismatch.Known) > 0 {
		return Question{Kind: ChangedHostKey, Text: "Replace the known key?", HostKey: mismatch}
	}
	return Question{Kind: UnknownHostKey, Text: "Trust this key?", HostKey: mismatch}
}

// loginAskingAboutKey is login with Config.AskAboutHostKeys. The person is asked
// after the refused connection has closed, and a new one must show the accepted key.
func (d *dialer) loginAskingAboutKey(ctx context.Context, endpoint machines.Endpoint, hop string, via *link) (*link, error) {
	reached, err := d.login(ctx, endpoint, hop, via)
	mismatch, mismatched := errors.AsType[*HostKeyError](err)
	if !mismatched || !d.pool.config.AskAboutHostKeys || d.trust != nil || endpoint.Batch {
		return reached, err
	}
	if answer, askErr := d.ask(ctx, endpoint, hop, keyQuestion(mismatch)); askErr != nil || !answer.Yes {
		if failure, isFailure := errors.AsType[*Error](err); isFailure {
			failure.Refused = true // Or each further call would ask again.
		}
		return nil, err
	}
	known, err := d.pool.hostKeys.lookUp(endpoint)
	if err == nil {
		err = known.replace(mismatch)
	}
	if err != nil {
		return nil, &Error{Stage: StageHostKey, Err: err}
	}
	return d.login(ctx, endpoint, hop, via)
}
