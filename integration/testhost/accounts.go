//go:build linux

package testhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// The accounts of every machine. Each has a group of its own name.
const (
	// User is the ordinary account that logs in. Root would hide faults.
	User = "dev"
	// Other is a second ordinary account, to own files that are not ours.
	Other = "other"
	// Root is the superuser.
	Root = "root"
	// Team is a group that holds both User and Other.
	Team = "team"
)

const teamID = 4100

var accounts = map[string]struct {
	id   int
	home string
}{
	Root:  {0, "/root"},
	User:  {4000, Home},
	Other: {4001, "/home/" + Other},
}

func (c Config) login() string {
	if c.RootLogin {
		return Root
	}
	return User
}

// addAccounts replaces the account files in the machine's private /etc.
func (m *Machine) addAccounts(cfg Config) error {
	passwd := "sshd:x:4200:65534::/run/sshd:/usr/sbin/nologin\nnobody:x:65534:65534::/nonexistent:/usr/sbin/nologin\n"
	group := fmt.Sprintf("tty:x:5:\nnogroup:x:65534:\n%s:x:%d:%s,%s\n", Team, teamID, User, Other)
	shadow := ""
	for name, account := range accounts {
		shell := "/bin/bash"
		if name == cfg.login() {
			shell = cmp.Or(cfg.Shell, shell)
		}
		passwd += fmt.Sprintf("%s:x:%d:%d::%s:%s\n", name, account.id, account.id, account.home, shell)
		group += fmt.Sprintf("%s:x:%d:\n", name, account.id)
		// "*" means no password; "!" would make sshd refuse keys too.
		shadow += name + ":*:::::::\n"
		if err := m.MkdirAll(name, account.home); err != nil {
			return err
		}
	}
	err := errors.Join(
		os.WriteFile(m.Path("/etc/passwd"), []byte(passwd), 0o644),
		os.WriteFile(m.Path("/etc/group"), []byte(group), 0o644),
		os.WriteFile(m.Path("/etc/shadow"), []byte(shadow), 0o600),
	)
	if err != nil || cfg.Password == "" {
		return err
	}
	chpasswd := m.Command(context.Background(), Root, "/usr/sbin/chpasswd", "--crypt-method", "SHA512")
	chpasswd.Stdin = strings.NewReader(cfg.login() + ":" + cfg.Password + "\n")
	if out, err := chpasswd.CombinedOutput(); err != nil {
		return fmt.Errorf("chpasswd: %w: %s", err, out)
	}
	return nil
}
