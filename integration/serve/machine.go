//go:build linux

package serve

import (
	"path/filepath"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
)

// Workspace is a test machine's project, as the service knows it.
type Workspace struct {
	Machine string // its id
	Anchor  string
}

// AddWorkspace records, for the service in home, a machine that leads to host at addr.
func AddWorkspace(home, name string, host *testhost.Host, addr, sshConfig string) (Workspace, error) {
	state := filepath.Join(home, "dshremote")
	added, err := machines.Open(state).Add(machines.Machine{
		Name: name, Destination: host.Login + "@" + addr, Identities: []string{host.IdentityFile}, SSHConfig: sshConfig,
	})
	if err != nil {
		return Workspace{}, err
	}
	dir, err := anchor.Open(state).Create(anchor.Place{Machine: added.ID, Path: testhost.Project})
	return Workspace{added.ID, dir}, err
}
