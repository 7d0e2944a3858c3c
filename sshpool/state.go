package sshpool

import (
	"context"
	"time"
)

// Status is where a machine's connection stands.
type Status string

// A machine is idle until it is first used.
const (
	Idle       Status = "idle"
	Connecting Status = "connecting"
	Connected  Status = "connected"
	Offline    Status = "offline"
)

// State is a machine's live state.
type State struct {
	Status Status
	// Latency is the last round trip measured while Connected, or zero before the first.
	Latency time.Duration
	// Reason says why the machine is Offline.
	Reason error
}

// State answers from memory.
func (p *Pool) State(machineID string) State {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch last := p.attempts[machineID]; {
	case last == nil:
		return State{Status: Idle}
	case !last.finished():
		return State{Status: Connecting}
	case last.err != nil:
		return State{Status: Offline, Reason: last.err}
	case isClosed(last.conn.Done()):
		return State{Status: Offline, Reason: context.Cause(last.conn.main.ctx)}
	default:
		return State{Status: Connected, Latency: time.Duration(last.conn.main.latency.Load())}
	}
}
