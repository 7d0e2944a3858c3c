package gui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/machines"
)

// The ways to log in that a form offers. Each only says what is tried first.
const (
	loginAgent    = "agent"
	loginKey      = "key"
	loginPassword = "password"
)

// form is the part of a machine that a page may see and set. It leaves out
// SSHConfig and Options, which can name local commands.
type form struct {
	ID       string   `json:"id"` // Empty for a new machine.
	Name     string   `json:"name"`
	Host     string   `json:"host"`
	Port     string   `json:"port"`
	User     string   `json:"user"`
	Login    string   `json:"login"`
	KeyFile  string   `json:"keyFile"`
	Remember bool     `json:"remember"`
	Jump     []string `json:"jump"`
	Color    string   `json:"color"`

	// A WSL distribution has these, with Name, User and Color.
	Distro        string `json:"distro,omitempty"`
	AutomountRoot string `json:"automountRoot,omitempty"`
}

func formOf(m machines.Machine) form {
	destination, _ := machines.ParseDestination(m.Destination) // The registry has checked it.
	f := form{
		ID: m.ID, Name: m.Name, Host: destination.Host, User: destination.User,
		Login: loginAgent, Remember: m.Remember, Jump: append([]string{}, m.Jump...), Color: m.Color,
	}
	if distro, isDistro := m.Distro(); isDistro {
		f.Distro, f.User, f.AutomountRoot = distro.Name, distro.User, m.AutomountRoot
	}
	if destination.Port != 0 {
		f.Port = strconv.Itoa(destination.Port)
	}
	if len(m.Identities) > 0 {
		f.Login, f.KeyFile = loginKey, m.Identities[0]
	}
	if m.Password {
		f.Login = loginPassword
	}
	return f
}

// machineOf returns what saving f would store. What a form cannot show stays as it was.
func (s *Server) machineOf(f form) (m machines.Machine, err error) {
	others, err := s.client.Machines.List()
	if err == nil && f.ID != "" {
		m, err = s.client.Machines.ByID(f.ID)
	}
	if err != nil {
		return m, err
	}
	others = slices.DeleteFunc(others, func(other machines.Machine) bool { return other.ID == f.ID })
	if f = f.withTypedDistro(); f.Distro != "" {
		return f.distroOf(m, others)
	}

	destination, err := f.destination()
	if err != nil {
		return m, err
	}
	m.Destination, m.Remember, m.Color = destination.String(), f.Remember, cmp.Or(f.Color, m.Color)
	if m.Name, err = f.name(destination.Host, others); err != nil {
		return m, err
	}
	m.Jump = slices.DeleteFunc(slices.Clone(f.Jump), func(hop string) bool { return strings.TrimSpace(hop) == "" })
	for _, hop := range m.Jump {
		if _, err := machines.ParseDestination(hop); err != nil {
			return m, problemf("jump", "%v", err)
		}
	}
	if err := f.setLogin(&m); err != nil {
		return m, err
	}
	return m.Normalized()
}

// name is the typed one, or else is made from host.
func (f form) name(host string, others []machines.Machine) (string, error) {
	name := cmp.Or(strings.TrimSpace(f.Name), machines.FreeName(host, others))
	if err := machines.CheckName(name); err != nil {
		return "", problemf("name", "%v", err)
	}
	if slices.ContainsFunc(others, func(other machines.Machine) bool { return strings.EqualFold(other.Name, name) }) {
		return "", problemf("name.taken", "machine %s already exists: choose another name", name)
	}
	return name, nil
}

// destination lets the host field hold a whole destination, which wins over the other fields.
func (f form) destination() (machines.Destination, error) {
	destination, err := machines.ParseDestination(f.Host)
	if err != nil {
		return destination, problemf("host", "%v", err)
	}
	if port := strings.TrimSpace(f.Port); port != "" && destination.Port == 0 {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return destination, problemf("port", "the port %q is not a number from 1 to 65535", port)
		}
		destination.Port = int(number)
	}
	destination.User = cmp.Or(destination.User, strings.TrimSpace(f.User))
	if again, err := machines.ParseDestination(destination.String()); err != nil || again != destination {
		return destination, problemf("user", "%q is not a user name", destination.User)
	}
	return destination, nil
}

func (f form) setLogin(m *machines.Machine) error {
	if was := formOf(*m); f.Login == was.Login && f.KeyFile == was.KeyFile {
		return nil // It may have several keys, or a key and a password.
	}
	m.Password, m.Identities = f.Login == loginPassword, nil
	if f.Login == loginKey {
		if strings.TrimSpace(f.KeyFile) == "" || strings.Contains(f.KeyFile, "PRIVATE KEY") {
			return problemf("keyFile", "give the path of a private key file")
		}
		m.Identities = []string{f.KeyFile}
	}
	return nil
}

type parseRequest struct {
	Text string `json:"text"`
}

type parsed struct {
	Form form `json:"form"`
	// LeftOut names the settings of the line that a page may not make.
	LeftOut []string `json:"leftOut"`
}

// parse fills a form from a destination or an ssh command line.
func parse(_ context.Context, request parseRequest) (any, error) {
	m, err := machines.Parse(request.Text)
	if err != nil {
		return nil, problemf("pasted", "%v", err)
	}
	result := parsed{Form: formOf(m), LeftOut: []string{}}
	if m.SSHConfig != "" {
		result.LeftOut = append(result.LeftOut, "-F")
	}
	for _, option := range m.Options {
		result.LeftOut = append(result.LeftOut, option[:strings.IndexAny(option+" ", " \t=")])
	}
	return result, nil
}
