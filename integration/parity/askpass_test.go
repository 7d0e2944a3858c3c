//go:build linux

package parity

import (
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

func TestHeadlessAsksThroughAskpass(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	host := testhost.New(t, testhost.Config{Password: "sesame"})
	client, err := kit.BootClient()
	must(err)
	defer client.Close()
	anchor, err := client.Connect("box", host, host.Addr, testhost.Project)
	must(err)

	const askpass = "/home/" + dsh.ClientAccount + "/askpass"
	must(client.WriteFile(dsh.ClientAccount, askpass, "#!/bin/sh\necho sesame\n", 0o700))
	must(host.Configure("PasswordAuthentication yes", "PubkeyAuthentication no"))
	agent, err := client.Start(dsh.Options{Dir: anchor, Env: []string{"SSH_ASKPASS=" + askpass, "SSH_ASKPASS_REQUIRE=force"}})
	must(err)
	defer agent.Close()
	turn, err := agent.Step(model.Bash("hostname"))
	must(err)
	if !strings.HasPrefix(turn.Results[0], "far") {
		t.Errorf("the command gave %q", turn.Results[0])
	}
}
