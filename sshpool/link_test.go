package sshpool

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySilenceEndsALink(t *testing.T) {
	const busyFor = time.Minute
	// The peer moves one byte every five seconds, and never answers a probe.
	for name, traffic := range map[string]struct{ ours, theirs func(net.Conn) }{
		"slow download": {
			ours:   func(c net.Conn) { _, _ = io.Copy(io.Discard, c) },
			theirs: func(c net.Conn) { _, _ = c.Write([]byte{0}) },
		},
		"slow upload": {
			ours: func(c net.Conn) {
				for err := error(nil); err == nil; {
					_, err = c.Write([]byte{0})
				}
			},
			theirs: func(c net.Conn) { _, _ = c.Read([]byte{0}) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, far := net.Pipe()
				defer near.Close()
				k := &link{pool: &Pool{config: Config{Silence: defaultSilence}}, wire: &wire{Conn: near, lost: func(error) {}}}
				k.ctx, k.cancel = context.WithCancelCause(t.Context())
				go traffic.ours(k.wire)
				go func() {
					for range busyFor / (5 * time.Second) {
						time.Sleep(5 * time.Second)
						traffic.theirs(far)
					}
				}()
				start := time.Now()
				k.watch(make(chan struct{}))
				if silent := time.Since(start) - busyFor; silent < defaultSilence || silent > 10*time.Second {
					t.Errorf("the link ended after %v of silence", silent)
				}
			})
		})
	}
}
