package sshpool

import (
	"errors"
	"fmt"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/internal/printable"
)

// Stage is a step of connecting.
type Stage string

// All but the first happen once for each hop.
const (
	StageConfig    Stage = "config"
	StageTCP       Stage = "tcp"
	StageHandshake Stage = "handshake"
	StageHostKey   Stage = "host key"
	StageLogin     Stage = "login"
)

// Error is a failure to connect.
type Error struct {
	Machine string
	// Hop is the jump host that failed, or empty for the machine itself.
	Hop   string
	Stage Stage
	Err   error
	// Fix is the likely way out, unless Err already gives it.
	Fix string
	// Refused says that the same attempt should not be made again unattended.
	Refused bool

	needsPerson bool // Another try would ask again.
}

func (e *Error) Error() string {
	place := ""
	if e.Hop != "" {
		place = " of jump host " + e.Hop
	}
	text := fmt.Sprintf("cannot connect to %s, at the %s stage%s: %v", e.Machine, e.Stage, place, e.Err)
	if e.Fix != "" {
		text += ": " + e.Fix
	}
	return printable.Line(text)
}

func (e *Error) Unwrap() error { return e.Err }

// MayPass reports whether the network may be the cause, and another try would bother nobody.
func (e *Error) MayPass() bool {
	return !e.Refused && !e.needsPerson && e.Stage != StageConfig && e.Stage != StageHostKey && !errors.Is(e.Err, ErrNobodyToAsk)
}

func isRefusal(err error) bool {
	failure, isFailure := errors.AsType[*Error](err)
	return isFailure && failure.Refused
}

func reachedServer(err error) bool {
	failure, isFailure := errors.AsType[*Error](err)
	return isFailure && failure.Stage != StageConfig && failure.Stage != StageTCP
}

// dialFix guesses why no connection came about. The OS's errors are matched by
// their text, which is alike everywhere, while their numbers are not.
func dialFix(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	refusal, byJumpHost := errors.AsType[*ssh.OpenChannelError](err)
	switch {
	case unresolved:
		return "check the spelling of the host or alias, and your VPN or DNS"
	case byJumpHost && refusal.Reason == ssh.Prohibited:
		return "the jump host forbids this forwarding (AllowTcpForwarding, PermitOpen); a bastion that picks the machine itself is added as user@account@asset@bastion"
	case byJumpHost:
		return "check the host and port as the jump host sees them"
	case strings.Contains(err.Error(), "refused"):
		return "check the port, and that sshd is running"
	default:
		return "check the address, that the machine is up, and your VPN, firewall or jump host"
	}
}

func handshakeFix(err error) string {
	mismatch, negotiating := errors.AsType[*ssh.AlgorithmNegotiationError](err)
	if !negotiating {
		return "check that this port is an SSH server's, and that it has not blocked your address (fail2ban, MaxStartups)"
	}
	setting := "Ciphers or MACs"
	switch mismatch.What {
	case "key exchange":
		setting = "KexAlgorithms"
	case "host key":
		setting = "HostKeyAlgorithms"
	}
	return "allow one of the server's algorithms with " + setting + " in ssh_config (sntrup761 and umac are not supported)"
}
