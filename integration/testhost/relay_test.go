//go:build linux

package testhost_test

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
)

// echoLink returns a relay to an echo server and a connection through it.
func echoLink(t *testing.T, rtt time.Duration) (*testhost.Relay, net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			_, _ = io.Copy(conn, conn)
			conn.Close()
		}
	}()
	relay := testhost.NewRelay(t, listener.Addr().String(), rtt)
	conn, err := net.Dial("tcp", relay.Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if err := ping(conn); err != nil {
		t.Fatal(err)
	}
	return relay, conn
}

func ping(conn net.Conn) error {
	if _, err := conn.Write([]byte{1}); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestRelayAddsTheRoundTripTime(t *testing.T) {
	t.Parallel()
	const rtt = 50 * time.Millisecond
	_, conn := echoLink(t, rtt)
	start := time.Now()
	if err := ping(conn); err != nil || time.Since(start) < rtt {
		t.Fatalf("ping took %v, error %v; want at least %v", time.Since(start), err, rtt)
	}
}

func TestFreezeHoldsBytesUntilThaw(t *testing.T) {
	t.Parallel()
	relay, conn := echoLink(t, 0)
	relay.Freeze()
	_ = conn.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if err := ping(conn); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("frozen ping: %v, want silence", err)
	}
	relay.Thaw()
	_ = conn.SetReadDeadline(time.Time{})
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatalf("the held byte did not arrive: %v", err)
	}
}

func TestCutEndsOpenConnections(t *testing.T) {
	t.Parallel()
	relay, conn := echoLink(t, 0)
	relay.Cut()
	if err := ping(conn); err == nil {
		t.Fatal("a cut connection answered")
	}
}

func TestRefuseTurnsAwayOnlyNewConnections(t *testing.T) {
	t.Parallel()
	relay, open := echoLink(t, 0)
	relay.Refuse()
	if _, err := net.Dial("tcp", relay.Addr); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Fatalf("dial: %v, want a refusal", err)
	}
	if err := errors.Join(ping(open), relay.Accept()); err != nil {
		t.Fatal(err)
	}
	conn, err := net.Dial("tcp", relay.Addr)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
}

func TestRefuseHoldsWhileOtherTestsStartPrograms(t *testing.T) {
	t.Parallel()
	relay, _ := echoLink(t, 0)
	go func() {
		for t.Context().Err() == nil {
			_ = exec.Command("true").Run()
		}
	}()
	for range 500 {
		relay.Refuse()
		if _, err := net.Dial("tcp", relay.Addr); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Fatalf("dial: %v, want a refusal", err)
		}
		if err := relay.Accept(); err != nil {
			t.Fatal(err)
		}
	}
}
