package machines

import (
	"net"
	"strconv"
	"time"
)

// Endpoint is one SSH server on the way to a machine, with everything that
// ssh_config and the registry say about it. Tokens and ~ are expanded.
type Endpoint struct {
	// Label is the machine name, alias or address by which the user knows it.
	Label string `json:"-"`
	// Notes name settings that are not honoured.
	Notes []string `json:"-"`
	// Owner is the ID of the machine whose secrets this login uses.
	Owner string `json:"-"`
	// SpareIdentities are that machine's key files, for a jump host that has no
	// settings of its own but its address.
	SpareIdentities []string `json:"-"`
	// Remember is that machine's wish to keep accepted secrets.
	Remember bool `json:"-"`

	User string
	Host string
	Port int

	Network      string // tcp, tcp4 or tcp6.
	BindAddress  string
	ProxyCommand string
	Attempts     int
	Timeout      time.Duration // Zero if ssh_config sets none.
	Silence      time.Duration // ServerAliveInterval times ServerAliveCountMax.

	// A nil list of algorithms means the defaults.
	Ciphers, KeyExchanges, MACs, HostKeyAlgorithms []string

	HostKeyAlias    string
	KnownHostsFiles []string
	RevokedHostKeys string
	// KnownHostsCommand is a program and its arguments. The tokens that concern
	// the key (%H, %I, %t, %f, %K) and %% are still to be expanded.
	KnownHostsCommand []string
	Strict            bool // Refuse an unknown host key.
	Unchecked         bool // The user has turned host key checks off altogether.

	Methods           []string // Login methods, in order.
	Identities        []string // Key files that the user named.
	DefaultIdentities []string // Key files that ssh tries when none is named.
	Certificates      []string
	IdentitiesOnly    bool
	Agent             string // The agent's socket or pipe, or empty for none.
	ForwardAgent      string // The agent to forward, or empty for none.
	Prompts           int    // How often a password may be asked for.
	Batch             bool   // Ask nothing.
}

// Address is the host and port to dial.
func (e Endpoint) Address() string {
	return net.JoinHostPort(e.Host, strconv.Itoa(e.Port))
}

// Account is user@host:port.
func (e Endpoint) Account() string {
	return e.User + "@" + e.Address()
}
