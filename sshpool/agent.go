package sshpool

import (
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Listing keys needs no person, unlike signing, so a slow agent is a stuck one.
const agentListTimeout = 10 * time.Second

// agentKeys lists the agent's keys. A broken agent only leaves them out.
func (l *login) agentKeys() []*key {
	address := l.endpoint.Agent
	if address == "" {
		return nil
	}
	defer l.pause()()
	conn, err := dialAgent(l.ctx, address)
	if err != nil {
		// Stale sockets are common, so this is said only if the login fails.
		l.auth.agentProblem = "the agent at " + address + " cannot be reached"
		return nil
	}
	context.AfterFunc(l.ctx, func() { _ = conn.Close() })

	_ = conn.SetDeadline(time.Now().Add(agentListTimeout))
	signers, err := agent.NewClient(conn).Signers()
	_ = conn.SetDeadline(time.Now().Add(personTimeout))
	if err != nil {
		l.problem("the agent at %s does not list its keys (%v): restart it", address, err)
		return nil
	}
	var keys []*key
	for _, signer := range signers {
		if public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err == nil {
			keys = append(keys, &key{
				name:   "agent key " + describeKey(public),
				public: public,
				signer: func() (ssh.Signer, error) { return signer, nil },
				login:  l,
			})
		}
	}
	return keys
}

// forwardAgent connects each of the machine's requests to the local agent.
func forwardAgent(ctx context.Context, requests <-chan ssh.NewChannel, address string) {
	var relays sync.WaitGroup
	defer relays.Wait()
	for request := range requests {
		relays.Go(func() { relayAgent(ctx, request, address) })
	}
}

func relayAgent(ctx context.Context, request ssh.NewChannel, address string) {
	conn, err := dialAgent(ctx, address)
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, "no agent")
		return
	}
	defer func() { _ = conn.Close() }()
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(channel, conn)
		_ = channel.Close()
	}()
	_, _ = io.Copy(conn, channel)
}
