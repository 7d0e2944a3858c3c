//go:build linux

package login

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/testhost"
)

const password = "correct-horse-7731"

// askpass gives the answers in turn, and cancels when they have run out.
const askpass = `#!/bin/sh
printf '%s\0' "$1" >>"$0.asked"
sed -n "$(tr -cd '\0' <"$0.asked" | wc -c)p" "$0.answers" | grep .
`

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "login-")
	if err == nil {
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "dshremote")
		build := exec.Command("go", "build", "-o", binary, "../../cmd/dshremote")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		log.Panicln("cannot build dshremote:", err)
	}
	m.Run()
}

// world is a user's computer and a machine, which ssh_config calls box.
type world struct {
	*testing.T
	dir  string
	host *testhost.Host
	port string
	env  []string
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, dir: t.TempDir(), host: testhost.New(t, testhost.Config{Password: password})}
	_, w.port, _ = net.SplitHostPort(w.host.Addr)
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "DSH_HOME=" + w.path("dsh"), "SHELL=/bin/sh",
		"SSH_ASKPASS=" + w.write("askpass", askpass), "SSH_ASKPASS_REQUIRE=force",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + w.path("no-bus"),
	}
	w.check(os.Chmod(w.path("askpass"), 0o700))
	w.answer()
	w.config("")
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, content string) string {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	w.check(os.WriteFile(w.path(name), []byte(content), 0o600))
	return w.path(name)
}

func (w *world) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(data)
}

// expand fills in $DIR, $PORT and $KEY, the key that the machine takes.
func (w *world) expand(text string) string {
	return strings.NewReplacer("$DIR", w.dir, "$PORT", w.port, "$KEY", w.host.IdentityFile).Replace(text)
}

// config writes ssh_config. What follows text keeps both clients out of the real ~/.ssh.
func (w *world) config(text string) {
	w.write("config", w.expand(text+`
Host box
  HostName 127.0.0.1
  Port $PORT
Host *
  User dev
  IdentityFile none
  UserKnownHostsFile $DIR/known_hosts
  GlobalKnownHostsFile /dev/null
  StrictHostKeyChecking accept-new
  UpdateHostKeys no
  KexAlgorithms curve25519-sha256
`))
}

func (w *world) answer(answers ...string) {
	w.write("askpass.answers", strings.Join(answers, "\n")+"\n")
	w.write("askpass.asked", "")
}

func (w *world) asked() []string {
	return strings.FieldsFunc(w.read("askpass.asked"), func(r rune) bool { return r == 0 })
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	w.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = w.dir, w.env, time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // No terminal.
	return command
}

// try returns stdout and stderr together.
func (w *world) try(program string, args ...string) (output string, ok bool) {
	data, err := w.command(program, args...).CombinedOutput()
	return string(data), err == nil
}

func (w *world) run(program string, args ...string) string {
	w.Helper()
	output, ok := w.try(program, args...)
	if !ok {
		w.Fatalf("%s %q failed:\n%s", program, args, output)
	}
	return output
}

func (w *world) fail(program string, args ...string) string {
	w.Helper()
	output, ok := w.try(program, args...)
	if ok {
		w.Fatalf("%s %q succeeded:\n%s", program, args, output)
	}
	return output
}

func (w *world) sh(script string) string {
	w.Helper()
	return w.run("sh", "-ec", w.expand(script))
}

func (w *world) add(name, destination string, flags ...string) {
	w.Helper()
	w.run(binary, append([]string{"machine", "add", name, destination, "--ssh-config", w.path("config")}, flags...)...)
}

// daemon runs a program until the test ends, and waits for its socket.
func (w *world) daemon(socket, program string, args ...string) {
	command := w.command(program, args...)
	w.check(command.Start())
	w.Cleanup(func() { _ = command.Process.Kill(); _ = command.Wait() })
	testhost.Eventually(w, func() error { _, err := os.Stat(w.path(socket)); return err })
}

func (w *world) agent(keys ...string) {
	w.daemon("agent", "ssh-agent", "-D", "-a", w.path("agent"))
	w.env = append(w.env, "SSH_AUTH_SOCK="+w.path("agent"))
	w.run("ssh-add", keys...)
}

// key makes a key pair, by default an ed25519 one with no passphrase.
func (w *world) key(name string, options ...string) string {
	w.Helper()
	w.run("ssh-keygen", append([]string{"-q", "-t", "ed25519", "-N", "", "-a", "1", "-f", name}, options...)...)
	return name
}

func (w *world) authorize(name string) {
	public, _, _, _, err := ssh.ParseAuthorizedKey([]byte(w.read(name + ".pub")))
	w.check(err)
	w.check(w.host.Authorize(public))
}

func (w *world) sshd(settings ...string) {
	w.Helper()
	w.check(w.host.Configure(settings...))
}

func (w *world) upload(name string) string {
	w.check(w.host.WriteFile(testhost.Root, "/etc/ssh/"+name, w.read(name), 0o600))
	return "/etc/ssh/" + name
}

func (w *world) hostKey() ssh.PublicKey {
	key, err := w.host.HostKey()
	w.check(err)
	return key
}

// pam has sshd ask for the password by keyboard-interactive.
func (w *world) pam(settings ...string) {
	const stack = "auth required pam_unix.so nodelay\naccount required pam_permit.so\nsession required pam_permit.so\n"
	w.check(w.host.WriteFile(testhost.Root, "/etc/pam.d/sshd", stack, 0o644))
	w.sshd(append(settings, "UsePAM yes", "KbdInteractiveAuthentication yes")...)
}

// bastion starts another machine and returns its block of ssh_config.
func (w *world) bastion(alias string, settings ...string) (*testhost.Host, string) {
	host := testhost.New(w, testhost.Config{Hostname: alias, Password: "gate-" + password, SSHD: settings})
	_, port, _ := net.SplitHostPort(host.Addr)
	return host, fmt.Sprintf("Host %s\n HostName 127.0.0.1\n Port %s\n IdentityFile %s\n", alias, port, host.IdentityFile)
}

// expect checks that text holds each want. A want that starts with "!" must be absent.
func (w *world) expect(text string, wants ...string) {
	w.Helper()
	for _, want := range wants {
		if needle, absent := strings.CutPrefix(w.expand(want), "!"); strings.Contains(text, needle) == absent {
			w.Errorf("want %q in:\n%s", want, text)
		}
	}
}
