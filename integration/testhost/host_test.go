//go:build linux

package testhost_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/testhost"
)

func overSSH(t *testing.T, h *testhost.Host, script string) string {
	t.Helper()
	client, err := h.Dial(h.Addr)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	session, err := client.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	out, err := session.CombinedOutput(script)
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOrdinaryUserLogsInToAMachineThatSharesNoFiles(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.Config{})
	local := t.TempDir()

	got := overSSH(t, h, "id -un; id -Gn; uname -n; echo far >/srv/app/only-there; test -e "+local+" || echo hidden")

	expect(t, got, "dev\ndev team\nfar\nhidden\n")
	expect(t, h.Sh(t, "cat only-there"), "far\n")
	if _, err := os.Stat("/srv/app/only-there"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the machine's file shows locally: %v", err)
	}
	if !strings.Contains(h.Log(), "Accepted publickey for dev") {
		t.Errorf("no login in the log: %q", h.Log())
	}
}

func TestConfigShapesTheMachine(t *testing.T) {
	t.Parallel()
	shared := t.TempDir()
	if err := os.WriteFile(filepath.Join(shared, "note"), []byte("shared\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	h := testhost.New(t, testhost.Config{
		RootLogin: true,
		Shell:     "/bin/dash",
		HomeFiles: map[string]string{"a/b": "home\n"},
		Hide:      []string{"perl"},
		Programs:  map[string]string{"awk": "#!/bin/sh\necho replaced\n"},
		Shares:    map[string]string{"docs": shared},
		SSHD:      []string{"Subsystem sftp internal-sftp", "Match User root", "SetEnv MATCHED=yes"},
	})

	got := overSSH(t, h, `id -un; echo $SHELL $MATCHED; cat a/b /run/share/docs/note; awk; command -v perl || echo hidden
		touch /run/share/docs/new 2>/dev/null || echo read-only`)

	expect(t, got, "root\n/bin/dash yes\nhome\nshared\nreplaced\nhidden\nread-only\n")
	if _, err := os.Stat("/usr/bin/perl"); err != nil {
		t.Errorf("hiding a program removed it locally: %v", err)
	}
}

func TestPasswordLogsIn(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.Config{Password: "open sesame", SSHD: []string{"PasswordAuthentication yes"}})
	key, err := h.HostKey()
	if err != nil {
		t.Fatal(err)
	}
	client, err := ssh.Dial("tcp", h.Addr, &ssh.ClientConfig{
		User: h.Login, Auth: []ssh.AuthMethod{ssh.Password("open sesame")}, HostKeyCallback: ssh.FixedHostKey(key),
	})
	if err != nil {
		t.Fatal(err)
	}
	client.Close()
}

func TestABadSettingFailsTheStart(t *testing.T) {
	t.Parallel()
	_, err := testhost.Start(testhost.Config{SSHD: []string{"NoSuchSetting yes"}})
	if err == nil || !strings.Contains(err.Error(), "NoSuchSetting") {
		t.Fatalf("got %v, want an error that names the setting", err)
	}
}

func TestAMachineEndsWhenItsOwnerIsKilled(t *testing.T) {
	const ownerRole = "TESTHOST_OWNER"
	if os.Getenv(ownerRole) != "" {
		h := testhost.New(t, testhost.Config{})
		h.Sh(t, "setsid sleep 600 >/dev/null 2>&1 &")
		fmt.Println(h.Path(testhost.Project))
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	t.Parallel()
	owner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), ownerRole+"=1", "TMPDIR="+t.TempDir())
	_, inErr := owner.StdinPipe()
	stdout, outErr := owner.StdoutPipe()
	if err := errors.Join(inErr, outErr, owner.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	project := strings.TrimSpace(line)
	if _, err := os.Stat(project); err != nil {
		t.Errorf("the machine did not start: %v", err)
	}

	_ = owner.Process.Kill()
	_ = owner.Wait()

	// The path leads through the machine's process 1, which takes all others with it.
	testhost.Eventually(t, func() error {
		if _, err := os.Stat(project); err == nil {
			return errors.New("the machine outlived its owner")
		}
		return nil
	})
}
