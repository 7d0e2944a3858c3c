package sshpool_test

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/dshremote/dshremote/sshpool"
)

type (
	question = sshpool.Question
	answer   = sshpool.Answer
)

func passwordServer() *ssh.ServerConfig {
	return &ssh.ServerConfig{PasswordCallback: func(meta ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if meta.User() != "me@acct@asset" || string(password) != "right" {
			return nil, errors.New("wrong")
		}
		return nil, nil
	}}
}

func typing(text string) func(context.Context, question) (answer, error) {
	return func(context.Context, question) (answer, error) { return answer{Text: text, Yes: true}, nil }
}

func (s *stage) wantFailure(wants ...string) {
	s.Helper()
	_, err := s.pool.Connect(s.Context(), s.box)
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(err), want) {
			s.Errorf("want %q in: %v", want, err)
		}
	}
}

func TestRefusedLoginIsNotRepeatedUntilAPersonActs(t *testing.T) {
	s := newStage(t, passwordServer())
	s.seat(typing("wrong"))
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { s.wantFailure("permission denied") })
	}
	callers.Wait()
	s.wantFailure("permission denied", "dshremote machine test box")
	s.wantConnections(1)

	s.pool.Retry(s.box.ID)
	s.wantFailure("permission denied")
	s.wantFailure("not repeated")
	s.wantConnections(2)

	// A test passes in another process.
	s.seat(typing("right"))
	s.check(s.registry.MarkTested(s.box))
	s.box, _ = s.registry.ByID(s.box.ID)
	s.connect()
}

func TestCodeIsAskedForEachTimeAndNeverUnattended(t *testing.T) {
	var code atomic.Int32
	s := newStage(t, &ssh.ServerConfig{
		KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			want := []string{"right", fmt.Sprint(code.Add(1))}
			if _, err := ask("", "Welcome", nil, nil); err != nil {
				return nil, err
			}
			got, err := ask("Login", "Use your token", []string{"Password: ", "One-time password: "}, []bool{false, true})
			if err == nil && !slices.Equal(got, want) {
				err = errors.New("wrong")
			}
			return nil, err
		},
	})
	person := func(_ context.Context, q question) (answer, error) {
		if q.Kind == sshpool.Password {
			return answer{Text: "right", Remember: true}, nil
		}
		return answer{Text: fmt.Sprint(code.Load()), Yes: true, Remember: true}, nil
	}
	wantAsked := func(want ...string) {
		t.Helper()
		var got []string
		for _, q := range s.asked {
			got = append(got, fmt.Sprintf("%s|%s|%s|%t|%t", q.Kind, q.Instruction, q.Text, q.Echo, q.MayRemember))
		}
		if !slices.Equal(got, want) {
			t.Errorf("asked %q, want %q", got, want)
		}
	}
	s.seat(person)
	conn := s.connect()
	wantAsked("password|Login\nUse your token|Password: |false|true", "challenge||One-time password: |true|false")

	s.seat(nil)
	s.cut()
	<-conn.Done()
	s.wantFailure("needs a person")
	s.wantConnections(1)

	s.seat(person)
	s.connect()
	wantAsked("reconnect||The connection to box has ended. Log in again?|false|false", "challenge|Login\nUse your token|One-time password: |true|false")
}

// pushServer asks nothing, and lets approve decide.
func pushServer(announcement string, approve func() error) *ssh.ServerConfig {
	return &ssh.ServerConfig{
		KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			_, err := ask("", announcement, nil, nil)
			return nil, errors.Join(err, approve())
		},
	}
}

func TestPushIsNotSentAgainUnattended(t *testing.T) {
	for name, config := range map[string]*ssh.ServerConfig{
		"announced": pushServer("Pushed a request to your phone", func() error { return nil }),
		"silent":    pushServer("", func() error { time.Sleep(3100 * time.Millisecond); return nil }),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, config)
			conn := s.connect()
			s.cut()
			<-conn.Done()
			s.wantFailure("needs a person")
			s.wantConnections(1)
		})
	}
	t.Run("unanswered", func(t *testing.T) {
		var s atomic.Pointer[stage]
		s.Store(newStage(t, pushServer("", func() error { s.Load().cut(); return errors.New("no answer") })))
		s.Load().wantFailure("closed the connection")
		s.Load().wantFailure("not repeated")
		s.Load().wantConnections(1)
	})
}

func TestRefusedPasswordIsNotSentTwice(t *testing.T) {
	var tries atomic.Int32
	s := newStage(t, &ssh.ServerConfig{PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) {
		tries.Add(1)
		return nil, errors.New("wrong")
	}})
	s.seat(typing("wrong"))
	s.wantFailure("permission denied", "what you typed")
	if got := tries.Load(); got != 1 {
		t.Errorf("the server saw %d tries", got)
	}
}

func TestRememberedPasswordReconnectsUnattended(t *testing.T) {
	s := newStage(t, passwordServer())
	s.seat(func(context.Context, question) (answer, error) { return answer{Text: "right", Remember: true}, nil })
	conn := s.connect()
	s.seat(nil)
	s.cut()
	<-conn.Done()
	if s.connect() == conn {
		t.Error("got the lost connection")
	}
}

func TestPasswordRememberedInAProbeReconnectsUnattended(t *testing.T) {
	s := newStage(t, passwordServer())
	s.seat(typing("right"))
	conn := s.connect()
	s.seat(func(context.Context, question) (answer, error) { return answer{Text: "right", Remember: true}, nil })
	_, disconnect, err := s.pool.Probe(t.Context(), s.box, nil)
	s.check(err)
	disconnect()
	s.seat(nil)
	s.cut()
	<-conn.Done()
	s.connect()
}

func TestCallerWhoLeavesDoesNotEndTheLogin(t *testing.T) {
	s := newStage(t, passwordServer())
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan struct{})
	s.seat(func(context.Context, question) (answer, error) {
		leave()
		<-left
		return answer{Text: "right"}, nil
	})
	if _, err := s.pool.Connect(ctx, s.box); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if state := s.pool.State(s.box.ID); state.Status != sshpool.Connecting {
		t.Errorf("state is %v", state)
	}
	close(left)
	s.connect()
	s.wantConnections(1)
}

func TestQuestionEndsWithItsConnection(t *testing.T) {
	s := newStage(t, passwordServer())
	s.seat(func(ctx context.Context, _ question) (answer, error) {
		s.cut()
		<-ctx.Done()
		return answer{}, ctx.Err()
	})
	s.wantFailure("login stage", "closed the connection")
	s.wantFailure("not repeated")
}

func TestServerThatKeepsFailingIsNotFlooded(t *testing.T) {
	s := newStage(t, &ssh.ServerConfig{NoClientAuth: true})
	_, err := sshpool.OpenHostKeys(s.home).Pin(s.address, "SHA256:another")
	s.check(err)
	const calls, burst, interval = 15, 12, 500 * time.Millisecond
	start := time.Now()
	for range calls {
		s.wantFailure("has changed")
	}
	if took := time.Since(start); took < (calls-1-burst)*interval {
		t.Errorf("%d attempts took only %v", calls, took)
	}
}

func TestRefusedRequestIsAnError(t *testing.T) {
	s := newStage(t, &ssh.ServerConfig{NoClientAuth: true})
	channel, err := s.connect().Start(t.Context(), "true")
	s.check(err)
	defer channel.Close()
	if _, err := io.ReadAll(channel.Stdout()); !errors.Is(err, sshpool.ErrRequestRefused) {
		t.Errorf("exec: %v", err)
	}
	if _, _, err := s.connect().SFTP(t.Context()); !errors.Is(err, sshpool.ErrRequestRefused) {
		t.Errorf("SFTP: %v", err)
	}
}

func TestFIDOKeyWithoutAnAgentIsNamed(t *testing.T) {
	s := newStage(t, &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil }})
	public := ssh.Marshal(struct{ Type, Key, Application string }{ssh.KeyAlgoSKED25519, strings.Repeat("k", 32), "ssh:"})
	body := ssh.Marshal(struct {
		Cipher, KDF, Options string
		Keys                 uint32
		Public, Private      []byte
	}{"none", "none", "", 1, public, nil})
	s.box.Identities = []string{filepath.Join(s.home, "id_sk")}
	s.check(os.WriteFile(s.box.Identities[0], pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: append([]byte("openssh-key-v1\x00"), body...)}), 0o600))
	s.wantFailure("FIDO", "ssh-add")
}

// reluctantAgent declines to sign with its first key, as when a person says no.
type reluctantAgent struct {
	agent.Agent
	declined bool
}

func (a *reluctantAgent) Sign(key ssh.PublicKey, data []byte) (*ssh.Signature, error) {
	if !a.declined {
		a.declined = true
		return nil, errors.New("declined")
	}
	return a.Agent.Sign(key, data)
}

func TestKeyThatFailsToSignDoesNotHideTheNext(t *testing.T) {
	s := newStage(t, &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil }})
	keys := &reluctantAgent{Agent: agent.NewKeyring()}
	for range 2 {
		_, private, _ := ed25519.GenerateKey(nil)
		s.check(keys.Add(agent.AddedKey{PrivateKey: private}))
	}
	listener, err := net.Listen("unix", filepath.Join(s.home, "a"))
	s.check(err)
	defer listener.Close()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(keys, conn)
		}
	}()
	s.connect()
}

func TestDamagedHostKeysAreNotReadAsEmpty(t *testing.T) {
	s := newStage(t, &ssh.ServerConfig{NoClientAuth: true})
	s.check(os.WriteFile(filepath.Join(s.home, "host_keys.json"), []byte(`{"version": 1}`), 0o600))
	s.wantFailure("host_keys.json is damaged")
	s.wantConnections(0)
}
