package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/machines"
)

func (im *importer) importMachine(source sourceMachine) {
	destination := source.destination("root")
	m := machines.Machine{Name: cmp.Or(source.Name, source.Host), Agent: source.UseAgent, Strict: source.HostKeyMode == "verify"}
	if machines.CheckColor(source.Color) == nil {
		m.Color = source.Color
	}
	if proxy := source.Proxy; proxy != nil && proxy.Host != "" {
		// The jump host becomes a machine, since it has a login of its own.
		hop, added := im.add(machines.Machine{Name: proxy.Host, Strict: m.Strict}, *proxy, proxy.destination(destination.User))
		if !added {
			im.report("machine", m.Name, Failed, "its jump host was not imported")
			return
		}
		m.Jump = []string{hop.Name}
	}
	m, added := im.add(m, source.login, destination)
	if !added {
		return
	}
	if source.HostKeyMode == "off" {
		im.report("setting", m.Name, Skipped, "hostKeyMode off: the first host key is recorded, and a changed one is refused")
	}
	// An anchor belongs to the machine with its id, which an edit there may have
	// left behind. Failing that, it belongs to the first with its fields.
	im.owner[cmp.Or(source.ID, source.id())] = m
	if _, taken := im.owner[source.id()]; !taken {
		im.owner[source.id()] = m
	}
}

// add records m, unless a machine leads to that place already.
func (im *importer) add(m machines.Machine, source login, destination machines.Destination) (machines.Machine, bool) {
	m.Destination, m.Remember = destination.String(), im.Remember
	m.Password = source.Password != "" && source.PrivateKeyPath == "" && !m.Agent
	if source.PrivateKeyPath != "" {
		m.Identities = []string{source.PrivateKeyPath}
	}

	existing, err := im.registry.List()
	outcome := Imported
	if i := slices.IndexFunc(existing, m.SamePlace); i >= 0 {
		m, outcome = existing[i], Present
	} else if err == nil {
		m.Name = machines.FreeName(m.Name, existing)
		m, err = im.registry.Add(m)
	}
	if err != nil {
		im.report("machine", m.Name, Failed, err.Error())
		return m, false
	}
	im.report("machine", m.Name, outcome, m.Destination)

	if source.Password != "" {
		endpoint := machines.Endpoint{User: destination.User, Host: strings.ToLower(destination.Host), Port: destination.Port}
		if pin := im.pins[endpoint.Address()]; pin == "" && im.Remember {
			im.report("password", m.Name, Skipped, "there is no pinned host key to tie it to; it is asked for at login")
		} else {
			im.remember(m, "password", machines.PasswordFor(endpoint.Account(), pin), source.Password)
		}
	}
	if path, err := machines.LocalPath(source.PrivateKeyPath); err == nil && source.PrivateKeyPath != "" && source.Passphrase != "" {
		im.remember(m, "passphrase", machines.PassphraseFor(path), source.Passphrase)
	}
	return m, true
}

func (im *importer) remember(m machines.Machine, kind string, name machines.SecretName, secret string) {
	if !im.Remember {
		im.report(kind, m.Name, Skipped, "it is asked for at login; --remember copies it into the OS keyring")
		return
	}
	switch err := machines.OpenSecrets(im.StateDir).Set(m.ID, name, secret); {
	case errors.Is(err, machines.ErrMemoryOnly):
		im.report(kind, m.Name, Skipped, "no OS keyring is available; it is asked for at login")
	case err != nil:
		im.report(kind, m.Name, Failed, err.Error())
	default:
		im.report(kind, m.Name, Imported, "in the OS keyring")
	}
}
