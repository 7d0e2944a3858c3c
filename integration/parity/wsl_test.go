//go:build linux

package parity

import (
	"flag"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/testhost"
)

var overWSL = flag.Bool("wsl", false, "play every script over the WSL transport")

// connectDistro makes a machine the client's distribution, and returns the anchor of a folder in it.
func connectDistro(t *testing.T, client *dsh.Client, m *testhost.Machine, user, folder string) (string, error) {
	t.Helper()
	fakewsl.New(t, fakewsl.Habits{Old: true}, client.Path("/usr/bin"), "linux").Add("Ubuntu", m)
	if _, err := client.CLI("machine", "add", "box", "wsl:"+user+"@Ubuntu"); err != nil {
		return "", err
	}
	return client.CLI("workspace", "add", "box:"+folder)
}
