//go:build linux

// Package kinds is the matrix of machines that the conformance and parity suites run on.
package kinds

import (
	_ "embed"

	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/testhost"
)

// Kind is a sort of machine: its configuration, and a script that root runs on it.
type Kind struct {
	Name      string
	Config    testhost.Config
	RootSetup string

	// OneConnection asks the test to refuse any connection after the first, as a
	// login that needs a person does in effect.
	OneConnection bool

	// WSL asks the test to reach it through the stand-in wsl.exe, and not through SSH.
	WSL bool
}

var (
	//go:embed bsd-stat.pl
	bsdStat string
	//go:embed sandbox-exec.pl
	sandboxExec string
)

const noise = `printf '\033[1mWelcome'; echo 'a warning' >&2` + "\n"

// Busybox puts busybox in place of sh and of the utilities that dshremote uses.
const Busybox = `for tool in awk cat chmod chown cksum cmp cp dd find grep head id ln ls mkdir mv od readlink rm rmdir \
	setsid sh sleep sort stat tail tee timeout tr uname wc xargs; do ln -sf busybox /usr/bin/$tool; done`

// The kinds. Each differs from Debian in several ways at once, to keep the matrix small.
var (
	Debian = Kind{Name: "debian"}

	// Bare has nothing optional, and an rc file whose output breaks the external SFTP server.
	Bare = Kind{
		Name: "bare",
		Config: testhost.Config{
			Shell: "/usr/bin/zsh", Hide: []string{"bwrap", "rg", "git"}, HomeFiles: map[string]string{".zshenv": noise},
			SSHD: []string{"Subsystem sftp /usr/lib/openssh/sftp-server"},
		},
		RootSetup: "ln -sf bash /usr/bin/sh",
	}

	// Small is an appliance.
	Small = Kind{
		Name:      "dropbear and busybox",
		Config:    testhost.Config{Dropbear: true, Shell: "/bin/sh", Hide: []string{"rg", "git"}},
		RootSetup: Busybox,
	}

	// Locked allows one session and no forwarding, and the home cannot be written.
	Locked = Kind{
		Name:          "one session",
		Config:        testhost.Config{Shell: "/usr/bin/tcsh", SSHD: []string{"MaxSessions 1", "DisableForwarding yes"}},
		RootSetup:     "chmod 555 " + testhost.Home,
		OneConnection: true,
	}

	// Mac is a stand-in: Linux that says it is Darwin, with imitations of BSD's stat
	// and of sandbox-exec, and a cp and a find without GNU's options. What a Mac lacks
	// is moved to where only a login's PATH leads.
	Mac = Kind{
		Name: "imitation of macOS",
		Config: testhost.Config{Shell: "/usr/bin/zsh", HomeFiles: map[string]string{".zshrc": ""}, Programs: map[string]string{
			"bsd-stat": bsdStat, "sandbox-exec": sandboxExec,
			"uname": "#!/bin/sh\nif [ $# = 0 ]; then echo Darwin; else echo Darwin arm64; fi\n",
		}},
		RootSetup: `cd /usr/bin; mv stat /usr/local/bin; mv bsd-stat stat; mv setsid timeout bwrap /usr/games
			for tool in cp find; do ln -sf busybox $tool; done`,
	}

	// Distro is Debian as a WSL distribution.
	Distro = Kind{Name: "wsl", WSL: true, RootSetup: fakewsl.Drives("/mnt")}

	All = []Kind{Debian, Distro, Bare, Small, Locked, Mac}
)
