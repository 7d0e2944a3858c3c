package sshpool_test

import (
	"context"
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

// The server here stages what sshd cannot. The tests against sshd are in integration/login.

func TestMain(m *testing.M) {
	// With no ssh on PATH, only HOME decides which of the user's files are read.
	for _, name := range []string{"PATH", "SSH_AUTH_SOCK"} {
		_ = os.Unsetenv(name)
	}
	_ = os.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent")
	goleak.VerifyTestMain(m)
}

type stage struct {
	*testing.T
	pool     *sshpool.Pool
	registry *machines.Registry
	box      machines.Machine
	home     string
	address  string

	connections atomic.Int32

	mu      sync.Mutex
	sockets []net.Conn
	asked   []sshpool.Question
	person  func(context.Context, sshpool.Question) (sshpool.Answer, error) // Nil for nobody.
}

func newSigner(t *testing.T) ssh.Signer {
	_, private, _ := ed25519.GenerateKey(nil)
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return signer
}

func newStage(t *testing.T, config *ssh.ServerConfig) *stage {
	s := &stage{T: t, home: t.TempDir()}
	t.Setenv("HOME", s.home)
	t.Setenv("USERPROFILE", s.home)
	s.check(os.Mkdir(filepath.Join(s.home, ".ssh"), 0o700)) // Or the account's own would be read.
	config.AddHostKey(newSigner(t))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			s.connections.Add(1)
			s.mu.Lock()
			s.sockets = append(s.sockets, socket)
			s.mu.Unlock()
			go serve(socket, config)
		}
	}()
	s.registry, s.address = machines.Open(s.home), listener.Addr().String()
	s.box, err = s.registry.Add(machines.Machine{Name: "box", Destination: "me@acct@asset@" + s.address})
	s.check(err)
	s.pool = sshpool.New(sshpool.Config{StateDir: s.home, Prompter: s})
	t.Cleanup(func() { s.check(s.pool.Close()); _ = listener.Close(); s.cut() })
	return s
}

// serve refuses every request, but keeps the channel open.
func serve(socket net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for opening := range channels {
		if channel, requests, err := opening.Accept(); err == nil {
			go ssh.DiscardRequests(requests)
			go func() { _, _ = io.Copy(io.Discard, channel) }()
		}
	}
}

func (s *stage) Ask(ctx context.Context, question sshpool.Question) (sshpool.Answer, error) {
	s.mu.Lock()
	s.asked = append(s.asked, question)
	person := s.person
	s.mu.Unlock()
	if person == nil {
		return sshpool.Answer{}, sshpool.ErrNobodyToAsk
	}
	return person(ctx, question)
}

func (s *stage) seat(person func(context.Context, sshpool.Question) (sshpool.Answer, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.person, s.asked = person, nil
}

func (s *stage) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		_ = socket.Close()
	}
}

func (s *stage) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) connect() *sshpool.Conn {
	s.Helper()
	conn, err := s.pool.Connect(s.Context(), s.box)
	s.check(err)
	return conn
}

func (s *stage) wantConnections(want int32) {
	s.Helper()
	if got := s.connections.Load(); got != want {
		s.Errorf("the server saw %d connections, want %d", got, want)
	}
}
