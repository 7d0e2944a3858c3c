//go:build linux

package testhost

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/sshkey"
)

const (
	sshdProgram    = "/usr/sbin/sshd"
	sshdConfigFile = "/etc/ssh/sshd_config"
	hostKeyFile    = "/etc/ssh/ssh_host_ed25519_key"
	sshdLogFile    = "/var/log/sshd.log"
)

//go:embed sshd_config
var sharedSSHDConfig string

// Host is a machine that runs OpenSSH's sshd on a loopback port.
//
// We listen ourselves and start `sshd -i` for each connection. So there is no
// race for a port and no wait for a daemon, and a change to the machine's keys
// or settings holds from the next connection. MaxStartups does not apply.
type Host struct {
	*Machine

	// Addr is the host and port to connect to.
	Addr string
	// Login is the account that accepts the key: [User], or [Root].
	Login string
	// Identity is the key that logs in.
	Identity ssh.Signer
	// IdentityFile is a local file that holds Identity, with no passphrase.
	IdentityFile string

	server   []string // in inetd mode
	keyDir   string
	listener net.Listener
	serving  sync.WaitGroup
}

// Start boots a machine and serves SSH on it. The caller must close it.
func Start(cfg Config) (*Host, error) {
	if _, err := os.Stat(sshdProgram); err != nil {
		return nil, fmt.Errorf("OpenSSH's server is not installed; run `make setup`: %w", err)
	}
	machine, err := Boot(cfg)
	if err != nil {
		return nil, err
	}
	h := &Host{Machine: machine, Login: cfg.login(), server: []string{sshdProgram, "-i", "-E", sshdLogFile}}
	if cfg.Dropbear {
		h.server = []string{"/usr/sbin/dropbear", "-i", "-r", "/run/dropbear_key"}
		if _, err := h.Run(Root, "dropbearkey -t ed25519 -f /run/dropbear_key"); err != nil {
			h.Close()
			return nil, fmt.Errorf("prepare dropbear; run `make setup`: %w", err)
		}
	}
	if err := h.start(cfg.SSHD); err != nil {
		h.Close()
		return nil, fmt.Errorf("start sshd: %w", err)
	}
	return h, nil
}

func (h *Host) start(settings []string) error {
	if err := errors.Join(h.authorizeNewIdentity(), h.ReplaceHostKey(), h.Configure(settings...)); err != nil {
		return err
	}
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	h.listener, h.Addr = listener, listener.Addr().String()
	h.serving.Go(func() {
		for {
			conn, err := listener.(*net.TCPListener).AcceptTCP()
			if err != nil {
				return
			}
			h.serving.Go(func() { h.serve(conn) })
		}
	})
	return nil
}

// serve hands the socket to sshd. A failure shows to the client as a closed connection.
func (h *Host) serve(conn *net.TCPConn) {
	// Go turns Nagle's algorithm off; a real sshd starts with it on.
	_ = conn.SetNoDelay(false)
	socket, err := conn.File()
	_ = conn.Close()
	if err != nil {
		return
	}
	sshd := h.Command(context.Background(), Root, h.server...)
	sshd.Stdin, sshd.Stdout = socket, socket
	err = sshd.Start()
	_ = socket.Close()
	if err == nil {
		_ = sshd.Wait()
	}
}

func (h *Host) authorizeNewIdentity() error {
	signer, private, err := sshkey.New()
	if err != nil {
		return err
	}
	if h.keyDir, err = os.MkdirTemp("", "testhost-"); err != nil {
		return err
	}
	h.Identity, h.IdentityFile = signer, filepath.Join(h.keyDir, "id_ed25519")
	return errors.Join(os.WriteFile(h.IdentityFile, []byte(private), 0o600), h.Authorize(signer.PublicKey()))
}

// Authorize lets one more key log in.
func (h *Host) Authorize(key ssh.PublicKey) error {
	name := accounts[h.Login].home + "/.ssh/authorized_keys"
	keys, err := h.ReadFile(name)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return h.WriteFile(h.Login, name, keys+string(ssh.MarshalAuthorizedKey(key)), 0o600)
}

// Configure replaces the settings of [Config.SSHD] and has sshd check them.
func (h *Host) Configure(settings ...string) error {
	// sshd keeps the first value of a setting, and a Match block ends with its file.
	const overrides = "/etc/ssh/overrides"
	shared := sharedSSHDConfig
	if strings.Contains("\n"+strings.Join(settings, "\n"), "\nSubsystem sftp") {
		// Before OpenSSH 9.5 a second definition of a subsystem is an error.
		shared = strings.Replace(shared, "Subsystem sftp", "#Subsystem sftp", 1)
	}
	err := errors.Join(
		h.WriteFile(Root, overrides, strings.Join(settings, "\n")+"\n", 0o644),
		h.WriteFile(Root, sshdConfigFile, "Include "+overrides+"\n"+shared, 0o644),
	)
	if err != nil {
		return err
	}
	_, err = h.Run(Root, sshdProgram+" -t")
	return err
}

// ReplaceHostKey gives the host a new key, as a reinstalled machine would have.
func (h *Host) ReplaceHostKey() error {
	signer, private, err := sshkey.New()
	if err != nil {
		return err
	}
	return errors.Join(
		h.WriteFile(Root, hostKeyFile, private, 0o600),
		h.WriteFile(Root, hostKeyFile+".pub", string(ssh.MarshalAuthorizedKey(signer.PublicKey())), 0o644),
	)
}

// HostKey returns the key that the host presents now.
func (h *Host) HostKey() (ssh.PublicKey, error) {
	line, err := h.ReadFile(hostKeyFile + ".pub")
	if err != nil {
		return nil, err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	return key, err
}

// Dest returns the destination to give to `dshremote machine add`.
func (h *Host) Dest() string { return h.Login + "@" + h.Addr }

// Dial logs in at addr, which is Addr or that of a relay to it.
func (h *Host) Dial(addr string) (*ssh.Client, error) {
	key, err := h.HostKey()
	if err != nil {
		return nil, err
	}
	return ssh.Dial("tcp", addr, &ssh.ClientConfig{
		User:            h.Login,
		Auth:            []ssh.AuthMethod{ssh.PublicKeys(h.Identity)},
		HostKeyCallback: ssh.FixedHostKey(key),
	})
}

// Log returns what sshd has logged so far.
func (h *Host) Log() string {
	log, _ := h.ReadFile(sshdLogFile) // absent until the first connection
	return log
}

// Close stops listening, ends the machine and removes IdentityFile.
func (h *Host) Close() {
	if h.listener != nil {
		_ = h.listener.Close()
	}
	h.Machine.Close()
	h.serving.Wait()
	_ = os.RemoveAll(h.keyDir)
}
