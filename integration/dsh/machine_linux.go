package dsh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dshremote/dshremote/integration/testhost"
)

// MachineHome is DSH_HOME on a test machine. It lies outside the folders in
// which tests compare files.
const MachineHome = "/run/dsh"

// Kit puts DSH on test machines. It installs the plugin once for all of them.
type Kit struct {
	dir      string
	template *Install
}

// NewKit installs the packed plugin into a temporary home. The caller must close the kit.
func NewKit() (*Kit, error) { return newKit("headless") }

// NewWebKit is NewKit for [Install.StartWeb].
func NewWebKit() (*Kit, error) { return newKit("web") }

func newKit(profile string) (*Kit, error) {
	dir, err := os.MkdirTemp("", "dsh-kit-")
	if err != nil {
		return nil, err
	}
	k := &Kit{dir: dir}
	if k.template, err = Local(dir); err == nil {
		err = k.template.AddPlugin(profile)
	}
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

// Close removes the temporary home.
func (k *Kit) Close() { _ = os.RemoveAll(k.dir) }

// Shares is the [testhost.Config.Shares] of a machine that is to run DSH.
func (k *Kit) Shares() map[string]string {
	return map[string]string{
		"node":    filepath.Join(k.template.tools, "node"),
		"dsh":     filepath.Join(k.template.tools, "dsh"),
		"profile": k.template.profileDir(),
	}
}

// Stock returns DSH without the plugin, run by an account of a machine that has Shares.
func (k *Kit) Stock(m *testhost.Machine, account string) (*Install, error) {
	command := func(ctx context.Context, argv ...string) *exec.Cmd { return m.Command(ctx, account, argv...) }
	return &Install{Home: MachineHome, tools: testhost.ShareRoot, command: command}, m.MkdirAll(account, MachineHome)
}

// WithPlugin is Stock with the plugin installed.
func (k *Kit) WithPlugin(m *testhost.Machine, account string) (*Install, error) {
	in, err := k.Stock(m, account)
	if err != nil {
		return nil, err
	}
	in.profile = k.template.profile
	_, err = m.Run(account, fmt.Sprintf("mkdir %s/profiles; cp -R %s/profile %s", in.Home, testhost.ShareRoot, in.profileDir()))
	return in, err
}

// Client is a person's own computer: a machine with DSH and the plugin.
type Client struct {
	*Install
	*testhost.Machine
}

// ClientAccount runs DSH on a Client. It is not the account that logs in to a
// host, so that the two homes cannot be confused unnoticed.
const ClientAccount = testhost.Other

// BootClient starts a Client. The caller must close it.
func (k *Kit) BootClient() (*Client, error) {
	m, err := testhost.Boot(testhost.Config{Hostname: "near", Shares: k.Shares()})
	if err != nil {
		return nil, err
	}
	in, err := k.WithPlugin(m, ClientAccount)
	if err != nil {
		m.Close()
		return nil, err
	}
	return &Client{in, m}, nil
}

// Identity copies the key that logs in to a host onto the client, and returns its path there.
func (c *Client) Identity(h *testhost.Host) (string, error) {
	key, err := os.ReadFile(h.IdentityFile)
	name := "/home/" + ClientAccount + "/.ssh/" + filepath.Base(filepath.Dir(h.IdentityFile))
	return name, errors.Join(err, c.WriteFile(ClientAccount, name, string(key), 0o600))
}

// Connect registers a host under a name, reached at addr, and returns the anchor of a folder on it.
func (c *Client) Connect(name string, h *testhost.Host, addr, folder string) (string, error) {
	identity, err := c.Identity(h)
	if err != nil {
		return "", err
	}
	return c.AddWorkspace(name, h.Login+"@"+addr, identity, folder)
}
