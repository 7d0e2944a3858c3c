//go:build linux

package testhost

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Places that exist on every machine.
const (
	// Project is an empty folder that belongs to [User].
	Project = "/srv/app"
	// Home is the home folder of [User].
	Home = "/home/" + User
	// ShareRoot holds the folders of [Config.Shares].
	ShareRoot = "/run/share"
	// SearchPath is the PATH that sshd gives to a login.
	SearchPath = "/usr/local/bin:/usr/bin:/bin:/usr/games"
)

//go:embed boot.sh
var bootScript string

// Config describes a machine. The zero value is an ordinary server.
type Config struct {
	// Hostname defaults to "far".
	Hostname string
	// Shell is the login shell of [User]. It defaults to /bin/bash.
	Shell string
	// Password is the password of [User]; empty means none. sshd asks for it
	// only when SSHD holds "PasswordAuthentication yes".
	Password string
	// HomeFiles maps paths below the login's home to their content.
	HomeFiles map[string]string
	// Hide names programs to remove from /usr/bin and /usr/local/bin.
	Hide []string
	// Programs maps names in /usr/bin to the executable content to put there.
	Programs map[string]string
	// Shares maps names to local folders, which appear read-only below [ShareRoot].
	Shares map[string]string

	// SSHD holds lines of sshd_config that take precedence over the shared
	// settings. Match blocks go last.
	SSHD []string
	// RootLogin makes root the account that logs in, in place of [User].
	RootLogin bool
	// Dropbear serves SSH in place of sshd. SSHD, Log and the host key methods do not apply to it.
	Dropbear bool
}

// Machine is a set of namespaces with accounts and no services.
// Its methods are safe for concurrent use.
type Machine struct {
	init     *exec.Cmd
	lifeline io.Closer // stdin of init, which exits at its end
	shutdown sync.Once
}

// Boot starts a machine without sshd. The caller must close it.
func Boot(cfg Config) (*Machine, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("test machines need root for their namespaces: use `make test`, or `go test -exec 'sudo -E'`")
	}
	args := []string{"-c", bootScript, "boot.sh", cmp.Or(cfg.Hostname, "far")}
	for name, dir := range cfg.Shares {
		args = append(args, name, dir)
	}
	var stderr bytes.Buffer
	cmd := exec.Command("/bin/sh", args...)
	cmd.Env = []string{"PATH=/usr/sbin:/sbin:" + SearchPath}
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Setsid:     true,
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS,
		// Unlike a clone flag, this also stops our mounts from propagating out.
		Unshareflags: syscall.CLONE_NEWNS,
	}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("create namespaces (a container must be privileged): %w", err)
	}
	m := &Machine{init: cmd, lifeline: lifeline}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		m.Close()
		return nil, fmt.Errorf("boot test machine: %s", bytes.TrimSpace(stderr.Bytes()))
	}
	if err := m.furnish(cfg); err != nil {
		m.Close()
		return nil, fmt.Errorf("furnish test machine: %w", err)
	}
	return m, nil
}

func (m *Machine) furnish(cfg Config) error {
	if err := m.addAccounts(cfg); err != nil {
		return err
	}
	if err := m.MkdirAll(User, Project); err != nil {
		return err
	}
	for name, content := range cfg.HomeFiles {
		if err := m.WriteFile(cfg.login(), path.Join(accounts[cfg.login()].home, name), content, 0o644); err != nil {
			return err
		}
	}
	for _, name := range cfg.Hide {
		if err := m.removeProgram(name); err != nil {
			return err
		}
	}
	for name, content := range cfg.Programs {
		// The old name may be a link, whose target must stay as it is.
		if err := m.removeProgram(name); err != nil {
			return err
		}
		if err := m.WriteFile(Root, "/usr/bin/"+name, content, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) removeProgram(name string) error {
	return errors.Join(os.RemoveAll(m.Path("/usr/bin/"+name)), os.RemoveAll(m.Path("/usr/local/bin/"+name)))
}

// Close ends every process on the machine, discards its files and waits for both.
func (m *Machine) Close() {
	m.shutdown.Do(func() {
		_ = m.lifeline.Close()
		_ = m.init.Wait()
	})
}

// Command prepares a program to run on the machine as an account, in that
// account's home, with a minimal environment to which the caller may append.
// The end of ctx kills its process group.
func (m *Machine) Command(ctx context.Context, account string, argv ...string) *exec.Cmd {
	home := accounts[account].home
	cmd := exec.CommandContext(ctx, "nsenter", append([]string{
		"--target", strconv.Itoa(m.init.Process.Pid), "--mount", "--pid", "--uts",
		"/usr/bin/setpriv", "--reuid", account, "--regid", account, "--init-groups",
		// The umask and ignored signals of whoever runs the tests must not show.
		"/usr/bin/env", "--default-signal", "/bin/sh", "-c", `umask 022; cd; exec "$@"`, "sh",
	}, argv...)...)
	cmd.Env = []string{"PATH=" + SearchPath, "HOME=" + home, "USER=" + account, "LOGNAME=" + account}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a script with `sh -e` as an account, in [Project], and returns its
// stdout. The error of a failed script holds its stderr.
func (m *Machine) Run(account, script string) (string, error) {
	var stderr bytes.Buffer
	cmd := m.Command(context.Background(), account, "/bin/sh", "-ec", "cd "+Project+" 2>/dev/null || :\n"+script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("run %q as %s: %w: %s", script, account, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
