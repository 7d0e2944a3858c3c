//go:build unix

// Package embedded is a small SSH server inside this process, for the demo.
//
// It needs neither root nor sshd. It listens on loopback, admits one throwaway
// key, and runs commands and SFTP as the current user on this computer's own
// files, so unlike package testhost it cannot show that work was really remote.
// It offers no terminals and no forwarding.
package embedded

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/sshkey"
)

// Server is a running SSH server.
type Server struct {
	// Addr is the host and port to connect to. Any user name will do.
	Addr string
	// IdentityFile holds the key that logs in.
	IdentityFile string
	// HostKey is the key that the server presents.
	HostKey ssh.PublicKey

	home    string
	config  *ssh.ServerConfig
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start serves logins whose home is the given folder, and leaves the identity
// file there. The caller must close the server.
func Start(home string) (*Server, error) {
	hostKey, _, hostErr := sshkey.New()
	identity, private, identityErr := sshkey.New()
	if err := errors.Join(hostErr, identityErr); err != nil {
		return nil, err
	}
	s := &Server{IdentityFile: filepath.Join(home, "id_ed25519"), HostKey: hostKey.PublicKey(), home: home}
	if err := os.WriteFile(s.IdentityFile, []byte(private), 0o600); err != nil {
		return nil, err
	}
	s.config = &ssh.ServerConfig{
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if !bytes.Equal(key.Marshal(), identity.PublicKey().Marshal()) {
				return nil, errors.New("unknown key")
			}
			return &ssh.Permissions{}, nil
		},
	}
	s.config.AddHostKey(hostKey)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.Addr, s.stop = listener.Addr().String(), stop
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { s.serve(ctx, conn) })
		}
	})
	return s, nil
}

// Close ends all connections and waits for their commands, which get a moment
// to clean up before they are killed.
func (s *Server) Close() {
	s.stop()
	s.running.Wait()
}

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	s.running.Go(func() { ssh.DiscardRequests(requests) })
	for offer := range channels {
		if offer.ChannelType() != "session" {
			_ = offer.Reject(ssh.UnknownChannelType, "only sessions are served")
		} else if channel, requests, err := offer.Accept(); err == nil {
			s.running.Go(func() { s.session(ctx, channel, requests) })
		}
	}
}
