// Package machines owns what a machine is: the registry of the user's machines,
// the forms in which a destination may be typed, what ssh_config makes of it,
// and the secrets remembered for it. It opens no network connection.
package machines

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
)

// Machine is a named way to reach one account on one host. It holds no secret.
type Machine struct {
	// ID survives every edit and is a valid folder name on every OS.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Destination is [user@]host[:port], where host may be an ssh_config alias,
	// or wsl:[user@]distribution.
	Destination string `json:"destination"`
	// Color is a hex colour or a CSS colour name.
	Color string `json:"color,omitempty"`

	// AutomountRoot, for a WSL distribution, replaces the one that it reports.
	AutomountRoot string `json:"automountRoot,omitempty"`

	// Identities are private key files, offered before those of ssh_config.
	Identities []string `json:"identities,omitempty"`
	// Agent offers the agent's keys even where ssh_config says IdentitiesOnly.
	Agent bool `json:"agent,omitempty"`
	// Password tries a password before any key.
	Password bool `json:"password,omitempty"`
	// Remember keeps accepted passwords and passphrases in the OS keyring.
	Remember bool `json:"remember,omitempty"`
	// Strict refuses a host key that is not yet known.
	Strict bool `json:"strict,omitempty"`
	// Jump lists jump hosts, nearest first: machine names or destinations.
	Jump []string `json:"jump,omitempty"`

	// SSHConfig replaces the user's ssh_config, and Options are ssh's -o
	// arguments. Both can name local commands, so take neither from a caller
	// who may not run those.
	SSHConfig string   `json:"sshConfig,omitempty"`
	Options   []string `json:"options,omitempty"`

	// Tested is when a connection test last logged in. A change tells other
	// processes that a login which they were refused is worth another try.
	Tested time.Time `json:"tested,omitzero"`
}

var (
	namePattern  = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN._@+-]*$`)
	drivePattern = regexp.MustCompile(`^[A-Za-z]$`)
	idPattern    = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)
	notInName    = regexp.MustCompile(`[^\pL\pM\pN._@+-]+`)
	notInID      = regexp.MustCompile(`[^a-z0-9]+`)
	colorPattern = regexp.MustCompile(`^(#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]{3,20})$`)
)

// CheckName says why name cannot name a machine, if so.
func CheckName(name string) error {
	switch {
	case runtime.GOOS == "windows" && drivePattern.MatchString(name):
		return fmt.Errorf("%q cannot name a machine, because %s:PATH is a Windows drive: choose a longer name", name, name)
	case !namePattern.MatchString(name) || utf8.RuneCountInString(name) > 64: // Counted in the pattern, it would cost every start megabytes.
		return fmt.Errorf("%q cannot name a machine: use up to 64 letters, digits and . _ @ + -, starting with a letter or digit", name)
	}
	return nil
}

// FreeName makes a valid, unused machine name of free text.
func FreeName(text string, existing []Machine) string {
	runes := []rune(strings.Trim(notInName.ReplaceAllString(text, "-"), ".@+-"))
	stem := string(runes[:min(len(runes), 48)])
	if CheckName(stem) != nil {
		stem = strings.TrimSuffix("machine-"+stem, "-")
	}
	name := stem
	for n := 2; slices.ContainsFunc(existing, func(m Machine) bool { return strings.EqualFold(m.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// CheckColor says why color cannot be a machine's colour, if so.
func CheckColor(color string) error {
	if !colorPattern.MatchString(strings.ToLower(color)) {
		return fmt.Errorf("%q is not a colour: use hex, such as #2f81f7, or a CSS name, such as teal", color)
	}
	return nil
}

// Normalized checks the machine and gives each field its stored form.
func (m Machine) Normalized() (Machine, error) {
	m = m.clone()
	m.Name = strings.TrimSpace(m.Name)
	if err := CheckName(m.Name); err != nil {
		return m, err
	}
	if m.Color = strings.ToLower(strings.TrimSpace(m.Color)); m.Color != "" {
		if err := CheckColor(m.Color); err != nil {
			return m, err
		}
	}
	switch distro, isDistro, err := parseDistro(m.Destination); {
	case err != nil:
		return m, err
	case isDistro:
		return m.asDistro(distro)
	case m.AutomountRoot != "":
		return m, fmt.Errorf("only a WSL distribution has an automount root: leave it out, or clear it, for %s", m.Name)
	}
	destination, err := ParseDestination(m.Destination)
	if err != nil {
		return m, err
	}
	m.Destination = destination.String()
	for i, text := range m.Jump {
		hop, err := ParseDestination(text)
		if err != nil {
			return m, fmt.Errorf("jump host %d: %w", i+1, err)
		}
		m.Jump[i] = hop.String()
	}
	for _, text := range slices.Concat(m.Identities, m.Options, []string{m.SSHConfig}) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			// The text is left out: it may be a key pasted in place of its path.
			return m, fmt.Errorf("a path or option of machine %s holds a line break or control character: give each on one line", m.Name)
		}
	}
	for i, path := range m.Identities {
		if m.Identities[i], err = LocalPath(path); err != nil {
			return m, err
		}
	}
	if m.SSHConfig != "" && m.SSHConfig != "none" {
		m.SSHConfig, err = LocalPath(m.SSHConfig)
	}
	return m, err
}

// LocalPath makes a typed path absolute, since it will be used from other
// working directories, and expands a leading ~.
func LocalPath(path string) (string, error) {
	home, _ := os.UserHomeDir()
	return filepath.Abs(expandHome(strings.TrimSpace(path), home))
}

func (m Machine) clone() Machine {
	m.Identities, m.Jump, m.Options = slices.Clone(m.Identities), slices.Clone(m.Jump), slices.Clone(m.Options)
	return m
}

// SamePlace reports whether both lead to the same account. A private address
// behind another jump host, or an alias in another file, is another place.
func (m Machine) SamePlace(other Machine) bool {
	return m.SameDestination(other) &&
		m.SSHConfig == other.SSHConfig && slices.Equal(m.Jump, other.Jump) && slices.Equal(m.Options, other.Options)
}

// SameDestination compares user, host and port, and not the way there.
func (m Machine) SameDestination(other Machine) bool {
	if mine, isDistro := m.Distro(); isDistro {
		theirs, _ := other.Distro()
		return mine.Same(theirs)
	}
	mine, err := ParseDestination(m.Destination)
	theirs, otherErr := ParseDestination(other.Destination)
	return err == nil && otherErr == nil && mine.same(theirs)
}

// retypes reports whether m is old typed again, perhaps with a flag more or less.
func (m Machine) retypes(old Machine) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return strings.EqualFold(m.Name, old.Name) && m.SameDestination(old) && agree(m.SSHConfig, old.SSHConfig) &&
		agree(strings.Join(m.Jump, ","), strings.Join(old.Jump, ",")) && agree(strings.Join(m.Options, "\n"), strings.Join(old.Options, "\n"))
}

// AddCommand is the command line that adds this machine.
func (m Machine) AddCommand() string {
	words := []string{"dshremote", "machine", "add", m.Name, m.Destination}
	for _, path := range m.Identities {
		words = append(words, "--identity", path)
	}
	if len(m.Jump) > 0 {
		words = append(words, "--jump", strings.Join(m.Jump, ","))
	}
	if m.AutomountRoot != "" {
		words = append(words, "--automount-root", m.AutomountRoot)
	}
	if m.SSHConfig != "" {
		words = append(words, "--ssh-config", m.SSHConfig)
	}
	for _, option := range m.Options {
		words = append(words, "--option", option)
	}
	for _, flag := range []struct {
		name string
		set  bool
	}{{"--agent", m.Agent}, {"--password", m.Password}, {"--remember", m.Remember}, {"--strict", m.Strict}} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	return shellescape.QuoteCommand(words)
}

// newID leaves dots out, because Windows reads con.anything as a device.
func newID(name string) string {
	stem := notInID.ReplaceAllString(strings.ToLower(name), "-")
	if stem = strings.Trim(stem[:min(len(stem), 24)], "-"); stem == "" {
		stem = "machine"
	}
	var suffix [3]byte
	_, _ = rand.Read(suffix[:]) // It never fails.
	return fmt.Sprintf("%s-%x", stem, suffix)
}
