package sshpool

import (
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/machines"
)

var errTrusted = errors.New("the host key is settled")

// trusting is the person's part in Trust.
type trusting struct {
	fingerprint string
	met         bool // A server on the route has that key.
}

// Trust fetches the host keys of a machine and its jump hosts, and for each one
// that is unknown or has changed asks a person whether to trust it. If
// fingerprint is given, that key is trusted with no question, and no other is.
// It logs in to the jump hosts only.
func (p *Pool) Trust(ctx context.Context, m machines.Machine, fingerprint string, trace func(Event)) error {
	trust := &trusting{fingerprint: fingerprint}
	_, err := (&dialer{pool: p, machine: m, trace: trace, trust: trust}).connect(ctx)
	switch {
	case !errors.Is(err, errTrusted):
		return err
	case fingerprint != "" && !trust.met:
		return fmt.Errorf("%s has a known host key, and it is not %s: check that this is the machine that you mean", m.Name, fingerprint)
	}
	return nil
}

// checkHostKey runs before anything about the user is sent.
func (l *login) checkHostKey(_ string, _ net.Addr, offered ssh.PublicKey) error {
	if l.hostKey != nil { // The library calls again if a later key exchange shows another key.
		if !sameKey(l.hostKey, plainKey(offered)) {
			return errors.New("the host key changed in mid-connection")
		}
		return nil
	}
	l.finish(l.wire.greeting(), StageHostKey)
	l.restartClock()
	voucher, err := l.vouch(offered)
	if err != nil {
		return &Error{Err: err, Fix: l.hostKeyFix(err)}
	}
	l.hostKey = plainKey(offered)
	l.finish(describeKey(offered)+", "+voucher, StageLogin)
	if l.trust == nil {
		return nil
	}
	l.trust.met = l.trust.met || l.trust.fingerprint == ssh.FingerprintSHA256(l.hostKey)
	if l.hop == "" {
		return &Error{Err: errTrusted}
	}
	return nil
}

func (l *login) vouch(offered ssh.PublicKey) (voucher string, err error) {
	key, known := plainKey(offered), l.known
	if l.twin != nil && !sameKey(key, l.twin.hostKey) {
		return "", errors.New("another server answers at the same address")
	}
	if err := checkRevocationList(l.ctx, l.endpoint.RevokedHostKeys, offered); err != nil {
		return "", err
	}
	if err := l.runKnownHostsCommand(offered); err != nil {
		return "", err
	}
	voucher, err = known.verify(offered)
	mismatch, mismatched := errors.AsType[*HostKeyError](err)
	switch {
	case err == nil && known.ours.Type == "" && known.ours.Fingerprint == ssh.FingerprintSHA256(key):
		return voucher, known.recordFirst(key)
	case !mismatched:
		return voucher, err
	case l.trust != nil:
		voucher = "now trusted"
		for _, old := range mismatch.Known {
			voucher += ", in place of " + old.String()
		}
		return voucher, l.confirmKey(mismatch)
	case l.endpoint.Unchecked:
		return "not checked, as ssh_config asks", nil
	case len(mismatch.Known) > 0 || l.endpoint.Strict:
		return "", mismatch
	}
	if err := known.recordFirst(key); err != nil {
		return "", err
	}
	if _, err := known.verify(offered); err != nil {
		return "", err
	}
	if l.trace == nil {
		l.pool.config.Logger.Info("recorded a first host key", "host", known.name, "key", describeKey(key))
	}
	return "first seen and now recorded", nil
}

func (l *login) confirmKey(mismatch *HostKeyError) error {
	// The mismatch is not wrapped below, or an imported pin would have us ask about each key type.
	if expected := l.trust.fingerprint; expected != "" {
		if expected != mismatch.Offered.Fingerprint {
			return fmt.Errorf("%s. That is not %s, so it stays untrusted", mismatch.Error(), expected)
		}
	} else if answer, err := l.askPerson(keyQuestion(mismatch)); err != nil {
		return fmt.Errorf("%s. It needs confirming (%w): compare the key, then pass it with --fingerprint", mismatch.Error(), err)
	} else if !answer.Yes {
		return fmt.Errorf("%s. It was not confirmed, so it stays untrusted", mismatch.Error())
	}
	return l.known.replace(mismatch)
}

func (l *login) hostKeyFix(err error) string {
	if _, mismatched := errors.AsType[*HostKeyError](err); !mismatched {
		return ""
	}
	if l.machine.ID == "" {
		return "compare it with the machine's own key; if it is right, add the machine and run `dshremote machine trust NAME`"
	}
	return fmt.Sprintf("compare it with the machine's own key; if it is right, run `dshremote machine trust %s`", l.machine.Name)
}
