package machines

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Distro is an account in a WSL distribution. An empty User is its default one.
type Distro struct {
	Name string
	User string
}

var (
	// A host named wsl has a port after the colon, and stays an SSH destination.
	distroDestination = regexp.MustCompile(`(?is)^(?:([^@]*)@)?wsl:(.*\D.*|)$`)

	// wsl.exe cuts its options at blanks and removes no quotes, so these hold neither.
	distroName = regexp.MustCompile(`^[A-Za-z0-9._][A-Za-z0-9._-]{0,255}$`)
	distroUser = regexp.MustCompile(`^[\pL\pN._][\pL\pN._-]*$`)

	sharePath = regexp.MustCompile(`(?is)^(?://\?/UNC/|//)wsl(?:\.localhost|\$)/+([^/]+)(/.*)?$`)
)

// parseDistro reads wsl:[USER@]NAME or USER@wsl:NAME. Any other text is no error, and not ok.
func parseDistro(text string) (d Distro, ok bool, err error) {
	match := distroDestination.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Distro{}, false, nil
	}
	d = Distro{User: match[1], Name: strings.TrimSpace(match[2])}
	if user, name, found := strings.Cut(d.Name, "@"); found && d.User == "" {
		d = Distro{User: user, Name: name}
	}
	switch {
	case !distroName.MatchString(d.Name):
		err = fmt.Errorf("%q cannot name a WSL distribution: write wsl:NAME, with a name from `dshremote machine distros`", d.Name)
	case d.User != "" && (!distroUser.MatchString(d.User) || utf8.RuneCountInString(d.User) > 256):
		err = fmt.Errorf("the user of %s is not a Linux user name: write wsl:USER@%[1]s, with no password", d.Name)
	}
	return d, true, err
}

// String gives the destination that is stored.
func (d Distro) String() string {
	// The @ also keeps a name of digits from being read as a port.
	if plain := "wsl:" + d.Name; d.User == "" && distroDestination.MatchString(plain) {
		return plain
	}
	return "wsl:" + d.User + "@" + d.Name
}

// Same reports whether both are one account. WSL ignores the case of names.
func (d Distro) Same(other Distro) bool {
	return d.User == other.User && strings.EqualFold(d.Name, other.Name)
}

// Distro returns the distribution that the machine is, if it is one.
func (m Machine) Distro() (Distro, bool) {
	d, ok, err := parseDistro(m.Destination)
	return d, ok && err == nil
}

// asDistro is Normalized for a distribution.
func (m Machine) asDistro(d Distro) (Machine, error) {
	m.Destination = d.String()
	if m.Agent || m.Password || m.Remember || m.Strict || m.SSHConfig != "" || len(slices.Concat(m.Identities, m.Jump, m.Options)) > 0 {
		return m, fmt.Errorf("%s is reached through wsl.exe, without SSH: leave out or clear the keys, passwords, jump hosts and SSH options", d)
	}
	if m.AutomountRoot = strings.TrimSpace(m.AutomountRoot); m.AutomountRoot == "" {
		return m, nil
	}
	if !path.IsAbs(m.AutomountRoot) || strings.ContainsRune(m.AutomountRoot, 0) {
		return m, fmt.Errorf("the automount root %q is not an absolute Linux path: give the folder that holds the drives, such as /mnt", m.AutomountRoot)
	}
	m.AutomountRoot = path.Clean(m.AutomountRoot)
	return m, nil
}

// ParseShare reads a path on the share through which Windows sees a distribution:
// \\wsl.localhost\NAME\... or \\wsl$\NAME\..., with slashes of either kind.
func ParseShare(name string) (distro, file string, ok bool) {
	match := sharePath.FindStringSubmatch(strings.ReplaceAll(name, `\`, "/"))
	if match == nil {
		return "", "", false
	}
	return match[1], path.Join("/", match[2]), true
}
