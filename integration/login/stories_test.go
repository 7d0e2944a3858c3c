//go:build linux

package login

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/internal/conntest"
)

func TestConnectionTestReportsEachStageOfEachHop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gate, _ := w.bastion("gate", "PasswordAuthentication yes")
	w.add("gate", gate.Dest(), "--password")
	w.answer("gate-" + password)

	// The machine itself is not saved.
	line := w.expand("ssh -F config -p $PORT -i $KEY -J gate dev@127.0.0.1")
	output, err := w.command(binary, "machine", "test", "new", line, "--json").Output()
	w.check(err)
	var report conntest.Report
	w.check(json.Unmarshal(output, &report))
	var stages []string
	for _, step := range report.Steps {
		stages = append(stages, strings.TrimSpace(step.Hop+" "+string(step.Stage)))
	}
	want := []string{
		"config", "gate tcp", "gate handshake", "gate host key", "gate login", "tcp", "handshake", "host key", "login",
		"shell", "sftp", "round trip", "system", "search", "confinement",
	}
	if !report.OK || !slices.Equal(stages, want) {
		t.Errorf("stages are %q, want %q", stages, want)
	}
	w.expect(string(output), "with password", "with key $KEY", ssh.FingerprintSHA256(w.hostKey()), "Linux", "ripgrep")
	w.expect(w.asked()[0], "(gate) dev@127.0.0.1's password")
	w.expect(w.run(binary, "machine", "list"), "!new")
}

func TestScriptThatRepeatsAWrongPasswordCostsOneTryAMethod(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.pam("PasswordAuthentication yes")
	w.add("box", "box")
	w.write("askpass", "#!/bin/sh\necho wrong\n")
	w.expect(w.fail(binary, "machine", "test", "box"), "permission denied", "what you typed")
	if log := w.host.RootSh(t, "cat /var/log/sshd.log"); strings.Count(log, "Failed password") != 1 || strings.Count(log, "PAM: Authentication failure") != 1 {
		t.Errorf("sshd logged:\n%s", log)
	}
}

func TestIdentityServesAJumpHostThatHasNoKeyOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gate, _ := w.bastion("gate")
	w.check(gate.Authorize(w.host.Identity.PublicKey()))
	w.add("box", "box", "--identity", w.host.IdentityFile, "--jump", gate.Dest())
	w.expect(w.run(binary, "exec", "box:/", "--", "hostname"), "far\n")

	w.add("gate", gate.Dest())
	w.run(binary, "machine", "edit", "box", "--jump", "gate")
	w.expect(w.fail(binary, "machine", "test", "box"), "jump host gate", "no key to offer")
}

func TestAddingAgainSaysWhatItResumes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config(withKey)
	w.add("box", "box")
	w.run(binary, "workspace", "add", "box:/srv/app")
	const again = "dshremote machine add box box --ssh-config $DIR/config"
	w.expect(w.run(binary, "machine", "remove", "box"), "/srv/app", again)
	w.expect(w.run(binary, "machine", "add", "other", "box"), "/srv/app", "stays stranded", again)
	w.expect(w.run(binary, strings.Fields(w.expand(again))[1:]...), "Resumed the workspace box:/srv/app")
}

func TestRefusedKeyIsNamedWhenNobodyCanGiveAPassword(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sshd("PasswordAuthentication yes")
	w.env = append(w.env, "SSH_ASKPASS=")
	w.add("box", "box", "--identity", w.key("id"), "--option", "ControlPath=master")
	w.expect(w.fail(binary, "machine", "test", "box"), "refused key $DIR/id", "needs a password", "ControlMaster is not shared")
}

func TestAccountWithoutShellIsToldSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sshd("ForceCommand internal-sftp")
	w.add("box", "box", "--identity", w.host.IdentityFile)
	w.expect(w.fail(binary, "machine", "test", "box"), "failed  shell", "SFTP works, but a shell is needed")
}

func TestSilentPeerFailsAtTheNamedStage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	relay := testhost.NewRelay(t, w.host.Addr, 0)
	relay.Freeze()
	w.config("ConnectTimeout 1\nHost greeter\n ProxyCommand sh -c 'echo SSH-2.0-x; exec sleep 600'\n")
	for name, destination := range map[string]string{"frozen": relay.Addr, "greeter": "greeter"} {
		w.add(name, destination)
		w.expect(w.fail(binary, "machine", "test", name), "failed  handshake", "no answer", "within 1s")
	}
	w.add("behind", "box", "--jump", "frozen")
	w.expect(w.fail(binary, "machine", "test", "behind"), "handshake stage of jump host frozen", "within 1s")
}

func TestChangedKeyIsRefusedUntilTrusted(t *testing.T) {
	t.Parallel()
	for _, firstSeenBy := range []string{"us", "ssh"} {
		t.Run("first seen by "+firstSeenBy, func(t *testing.T) {
			w := newWorld(t)
			w.sshd("PasswordAuthentication yes")
			w.add("box", "box")
			w.answer(password)
			if w.write("known_hosts", ""); firstSeenBy == "ssh" {
				w.run("ssh", "-F", "config", "box", "true")
			} else {
				w.expect(w.run(binary, "machine", "test", "box"), "first seen")
			}
			knownHosts, old := w.read("known_hosts"), ssh.FingerprintSHA256(w.hostKey())
			w.host.RootSh(t, "cp /etc/ssh/ssh_host_ed25519_key /etc/ssh/old_key")
			w.check(w.host.ReplaceHostKey())
			current := ssh.FingerprintSHA256(w.hostKey())

			w.answer(password)
			w.expect(w.fail(binary, "machine", "test", "box"), old, current)
			if asked := w.asked(); len(asked) > 0 {
				t.Errorf("asked %q of a machine with a changed key", asked)
			}
			w.answer("y")
			w.expect(w.fail(binary, "machine", "trust", "box"), "stays untrusted")
			w.expect(w.fail(binary, "machine", "trust", "box", "--fingerprint", old), "stays untrusted")
			w.answer("yes", password)
			w.expect(w.run(binary, "machine", "trust", "box"), old, current)
			w.expect(w.asked()[0], old, current)
			w.run(binary, "machine", "test", "box")

			w.host.RootSh(t, "cp /etc/ssh/old_key /etc/ssh/ssh_host_ed25519_key; rm /etc/ssh/ssh_host_ed25519_key.pub")
			w.expect(w.fail(binary, "machine", "test", "box"), "has changed")
			if w.read("known_hosts") != knownHosts {
				t.Error("the user's known_hosts was changed")
			}
		})
	}
}

func TestStrictMachineNeedsItsFingerprint(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.add("box", "box", "--strict", "--identity", w.host.IdentityFile)
	w.expect(w.fail(binary, "machine", "test", "box"), "is not known")
	w.run(binary, "machine", "trust", "box", "--fingerprint", ssh.FingerprintSHA256(w.hostKey()))
	w.run(binary, "machine", "test", "box")
	w.expect(w.fail(binary, "machine", "trust", "box", "--fingerprint", "SHA256:other"), "it is not SHA256:other")
}

// keyring starts a real Secret Service on a private bus.
func (w *world) keyring() {
	address := "unix:path=" + w.path("bus")
	w.daemon("bus", "dbus-daemon", "--nofork", "--config-file", w.write("bus.conf", `<busconfig><type>session</type><listen>`+address+
		`</listen><policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`))
	w.env = append(w.env, "DBUS_SESSION_BUS_ADDRESS="+address, "XDG_RUNTIME_DIR="+w.dir)
	w.daemon("keyring/control", "sh", "-c", "echo unlock >pin; exec gnome-keyring-daemon --foreground --unlock --components=secrets <pin")
	testhost.Eventually(w, func() error {
		if output, _ := w.try("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
			"org.freedesktop.Secret.Service.ReadAlias", "string:login"); !strings.Contains(output, "collection/login") {
			return errors.New(output)
		}
		return nil
	})
}

// findNoSecret searches the logs, and every file but the askpass's own answers.
func (w *world) findNoSecret(logs string, secrets ...string) {
	w.Helper()
	w.answer()
	w.check(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			logs += string(data)
		}
		return err
	}))
	w.expect(logs, `"machines"`, "SHA256:")
	for _, secret := range secrets {
		if strings.Contains(logs, secret) {
			w.Errorf("%q is in a file or a log", secret)
		}
	}
}

func TestRememberedSecretsLiveInTheKeyringAlone(t *testing.T) {
	t.Parallel()
	const passphrase = "open sesame 4410"
	w := newWorld(t)
	w.keyring()
	w.authorize(w.key("id", "-N", passphrase))
	w.sshd("PasswordAuthentication yes", "AuthenticationMethods publickey,password")
	w.add("box", "box", "--identity", "id", "--remember")
	var logs string
	login := func(answers ...string) {
		t.Helper()
		w.answer(answers...)
		logs += w.run(binary, "--verbose", "exec", "box:/", "--", "true")
		if asked := w.asked(); len(asked) != len(answers) {
			t.Fatalf("asked %q, want %d questions\n%s", asked, len(answers), logs)
		}
	}
	login(passphrase, "mistyped-9183", password)
	login()

	// Another host key, though trusted, is not given the password. Nor is another address.
	w.check(w.host.ReplaceHostKey())
	w.run(binary, "machine", "trust", "box", "--fingerprint", ssh.FingerprintSHA256(w.hostKey()))
	login(password)
	w.run(binary, "machine", "edit", "box", testhost.NewRelay(t, w.host.Addr, 0).Addr)
	login(password)

	w.host.RootSh(t, "echo dev:changed-5520 | /usr/sbin/chpasswd")
	login("changed-5520")
	login()
	w.run(binary, "machine", "edit", "box", "--remember=false")
	login(passphrase, "changed-5520")
	w.findNoSecret(logs, password, passphrase, "mistyped-9183", "changed-5520")
}

func TestWithNoKeyringWeSaySo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.pam()
	w.add("box", "box", "--password", "--remember")
	w.answer(password)
	logs := w.run(binary, "--verbose", "machine", "test", "box", "--json")
	w.expect(logs, "in memory only")
	w.findNoSecret(logs, password)
}

func TestImportedWorkspaceKeepsWorking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.keyring()
	// The pin is of a type that would not be negotiated first.
	w.sshd("PasswordAuthentication yes", "HostKey "+w.upload(w.key("pinned", "-t", "ecdsa")))
	pin := strings.TrimPrefix(strings.Fields(w.run("ssh-keygen", "-lf", "pinned.pub"))[1], "SHA256:")
	account := w.expand(`"host": "127.0.0.1", "port": $PORT, "username": "dev"`)
	w.write("dsh/remote-workspaces/machines.json", fmt.Sprintf(`{"version": 1, "machines": [{"name": "box", %s, "password": %q}]}`, account, password))
	w.write("dsh/remote-workspaces/known_hosts.json", fmt.Sprintf(`{%q: {"algo": "unknown", "fingerprint": "%s="}}`, w.host.Addr, pin))
	marker := w.write("dsh/remote-workspaces/h-dev-1/app/.dsh-remote-development.json", `{`+account+`, "remotePath": "/srv/app"}`)

	logs := w.run(binary, "import", "--remember")
	w.run(binary, "machine", "edit", "box", "--ssh-config", "config")
	w.expect(w.run(binary, "bash", filepath.Dir(marker), "echo $(hostname):$PWD"), "far:/srv/app")

	w.sshd("PasswordAuthentication yes")
	w.expect(w.fail(binary, "machine", "test", "box"), "has changed", pin)
	w.sh("rm -r dsh/remote-workspaces")
	w.findNoSecret(logs, password)
}
