package machines

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/internal/printable"
)

// ssh -G runs the user's Match exec commands, which can hang.
const queryTimeout = 30 * time.Second

// sshConfig is the output of ssh -G: values by lower-case keyword. Asking ssh
// is the only way to agree with it on Match, Include and canonical names.
type sshConfig map[string][]string

func (c sshConfig) text(keyword string) string {
	if values := c[keyword]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

func (c sshConfig) list(keyword string) []string {
	if c.text(keyword) == "" {
		return nil
	}
	return strings.Split(c.text(keyword), ",")
}

func (c sshConfig) number(keyword string, fallback int) int {
	if n, err := strconv.Atoi(c.text(keyword)); err == nil {
		return n
	}
	return fallback
}

func (c sshConfig) on(keyword string) bool {
	return c.text(keyword) == "yes" || c.text(keyword) == "true"
}

func (c sshConfig) off(keyword string) bool {
	return c.text(keyword) == "no" || c.text(keyword) == "false"
}

func querySSH(ctx context.Context, m Machine, destination Destination) (sshConfig, error) {
	program, err := exec.LookPath("ssh")
	if err != nil {
		return withoutSSH(m, destination)
	}
	args := []string{"-G"}
	if file := cmp.Or(m.SSHConfig, movedConfig()); file != "" {
		args = append(args, "-F", file)
	}
	if destination.User != "" {
		args = append(args, "-l", destination.User)
	}
	if destination.Port != 0 {
		args = append(args, "-p", strconv.Itoa(destination.Port))
	}
	for _, option := range m.Options {
		args = append(args, "-o", option)
	}

	ctx, cancel := context.WithTimeoutCause(ctx, queryTimeout,
		fmt.Errorf("ssh -G took more than %v: check the Match exec commands in ssh_config", queryTimeout))
	defer cancel()
	var stderr bytes.Buffer
	query := exec.CommandContext(ctx, program, append(args, "-T", "--", destination.Host)...)
	query.Stderr = &stderr
	query.WaitDelay = 100 * time.Millisecond // A Match exec may leave a child that holds stderr.
	output, err := wholeOutput(ctx, query)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("ssh rejects the configuration (%w): %s", err, printable.Line(stderr.String()))
	}

	config := sshConfig{}
	for line := range strings.Lines(string(output)) {
		keyword, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		config[keyword] = append(config[keyword], value)
	}
	if config.text("hostname") == "" {
		return nil, fmt.Errorf("%s -G gave no host name: put OpenSSH 6.8 or newer first on PATH", program)
	}
	return config, nil
}

// wholeOutput reads stdout to its end before it waits. On a busy computer, Output
// would cut it short at WaitDelay, and a part of a configuration may lack its jump hosts.
func wholeOutput(ctx context.Context, command *exec.Cmd) ([]byte, error) {
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	output, readErr := io.ReadAll(stdout)
	err = command.Wait()
	return output, cmp.Or(readErr, err)
}

// withoutSSH gives OpenSSH's defaults. It refuses what only ssh can resolve,
// since an alias taken for a host name could be another machine.
func withoutSSH(m Machine, destination Destination) (sshConfig, error) {
	aliases, _ := Aliases("") // An unreadable file defines no alias for ssh either.
	if m.SSHConfig != "" && m.SSHConfig != "none" || len(m.Options) > 0 || slices.Contains(aliases, destination.Host) {
		return nil, fmt.Errorf("%s needs ssh_config, but no ssh is on PATH to read it: install the OpenSSH client, or use a plain user@host:port", m.Name)
	}
	config := sshConfig{
		"hostname":             {strings.ToLower(destination.Host)},
		"user":                 {localUser()},
		"identityfile":         defaultIdentities,
		"userknownhostsfile":   {"~/.ssh/known_hosts ~/.ssh/known_hosts2"},
		"globalknownhostsfile": {"/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"},
	}
	if destination.User != "" {
		config["user"] = []string{destination.User}
	}
	if destination.Port != 0 {
		config["port"] = []string{strconv.Itoa(destination.Port)}
	}
	return config, nil
}
