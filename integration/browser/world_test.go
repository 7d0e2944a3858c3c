//go:build linux

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

// rtt is enough for a connection test's stages to end one by one.
const rtt = 20 * time.Millisecond

// world is a person's computer, with a home and an ~/.ssh of its own, and a server.
type world struct {
	*testing.T
	near *dsh.Client
	far  *testhost.Host
	link *testhost.Relay

	windows *fakewsl.Computer // once WSL is installed

	web   *dsh.Web
	agent *model.Session
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, far: testhost.New(t, testhost.Config{Password: "correct horse", SSHD: []string{"PasswordAuthentication yes"}})}
	w.link = testhost.NewRelay(t, w.far.Addr, rtt)
	var err error
	w.near, err = kit.BootClient()
	w.check(err)
	t.Cleanup(func() {
		if w.web != nil {
			if printed := w.web.Close(); t.Failed() {
				t.Log("DSH printed:\n" + printed)
			}
		}
		w.near.Close()
	})
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// do carries out one request of a story.
func (w *world) do(verb string, args []string) (result any, err error) {
	switch verb {
	case "start":
		if w.web, err = w.near.StartWeb(dsh.WorkspaceWrite, args...); err != nil {
			return nil, err
		}
		return w.web.URL, nil
	case "near":
		return w.near.Run(dsh.ClientAccount, "cd; "+args[0])
	case "cli":
		return w.near.CLI(args...)
	case "binary":
		return w.near.Binary(), nil
	case "identity":
		return w.near.Identity(w.far)

	case "address":
		return w.link.Addr, nil
	case "far":
		return w.far.Run(testhost.User, args[0])
	case "farRoot":
		return w.far.Run(testhost.Root, args[0])
	case "sshd":
		return nil, w.far.Configure(args...)
	case "sshdLog":
		return w.far.Log(), nil
	case "replaceHostKey":
		return nil, w.far.ReplaceHostKey()
	case "fingerprint":
		key, err := w.far.HostKey()
		if err != nil {
			return nil, err
		}
		return ssh.FingerprintSHA256(key), nil

	case "installWSL":
		w.far.RootSh(w.T, fakewsl.Drives("/mnt"))
		w.windows = fakewsl.New(w.T, fakewsl.Habits{Old: true}, w.near.Path("/usr/bin"), "linux")
	case "addDistros":
		for _, name := range args {
			w.windows.Add(name, w.far.Machine)
		}

	case "cut":
		w.link.Cut()
	case "refuse":
		w.link.Refuse()
	case "accept":
		return nil, w.link.Accept()
	case "freeze":
		w.link.Freeze()
	case "thaw":
		w.link.Thaw()

	case "nextTurn":
		return w.nextTurn()
	case "use":
		call := model.Call{Tool: args[0]}
		if err := json.Unmarshal([]byte(args[1]), &call.Args); err != nil {
			return nil, err
		}
		return nil, w.agent.Send(call)
	case "say":
		return nil, w.agent.Say(args[0])
	default:
		return nil, fmt.Errorf("a story cannot ask for %q", verb)
	}
	return nil, nil
}

// nextTurn waits for DSH to ask the model, and returns the tool results that it shows, or at first the messages.
func (w *world) nextTurn() (results string, err error) {
	if w.agent == nil {
		if w.agent, err = w.web.Model.Accept(); err != nil {
			return "", err
		}
		return strings.Join(w.agent.Opening.Notes, "\n"), nil
	}
	turn, err := w.agent.Await()
	return strings.Join(turn.Results, "\n"), err
}
