//go:build unix

package embedded_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/embedded"
	"github.com/dshremote/dshremote/integration/sshkey"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dial(server *embedded.Server, key ssh.Signer) (*ssh.Client, error) {
	return ssh.Dial("tcp", server.Addr, &ssh.ClientConfig{
		User: "demo", Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.FixedHostKey(server.HostKey),
	})
}

func TestCommandsAndSFTPShareTheHome(t *testing.T) {
	server := must(embedded.Start(t.TempDir()))
	defer server.Close()
	client := must(dial(server, must(ssh.ParsePrivateKey(must(os.ReadFile(server.IdentityFile))))))
	defer client.Close()

	session := must(client.NewSession())
	session.Stdin = strings.NewReader("text")
	out, err := session.Output("tee ~/copy; exit 3")
	if exit, ok := errors.AsType[*ssh.ExitError](err); string(out) != "text" || !ok || exit.ExitStatus() != 3 {
		t.Errorf("got %q and %v, want the input and status 3", out, err)
	}

	err = must(client.NewSession()).Run("kill -TERM $$")
	if exit, ok := errors.AsType[*ssh.ExitError](err); !ok || exit.Signal() != "TERM" {
		t.Errorf("got %v, want the signal TERM", err)
	}

	if size := must(must(sftp.NewClient(client)).Stat("copy")).Size(); size != 4 {
		t.Errorf("SFTP sees %d bytes, want 4", size)
	}
}

func TestAnotherKeyIsRefused(t *testing.T) {
	server := must(embedded.Start(t.TempDir()))
	defer server.Close()
	stranger, _, err := sshkey.New()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := dial(server, stranger); err == nil || !strings.Contains(err.Error(), "unable to authenticate") {
		t.Fatalf("got %v, want a refused login", err)
	}
}
