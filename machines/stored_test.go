//go:build unix

package machines

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/zalando/go-keyring"
)

// What a release has stored opens whole in every later one. So testdata/v1, which release 0.1.0
// wrote, never changes: a new format gets a sample of its own.
func copyOfV1(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestMachinesOfFormat1OpenWholeAndOutliveAChange(t *testing.T) {
	const address, key, lockedKey = "dev@127.0.0.1:41659", "/home/me/.ssh/id_ed25519", "/home/me/.ssh/locked"
	want := []Machine{
		{ID: "box-9e93ad", Name: "box", Destination: address, Color: "teal", Identities: []string{lockedKey}, Remember: true,
			Options: []string{"IdentitiesOnly=yes"}, Tested: time.Date(2027, 1, 6, 6, 33, 11, 316247775, time.UTC)},
		{ID: "gate-7890cf", Name: "gate", Destination: address, Color: "#d1711f", Password: true, Remember: true,
			Options: []string{"HostKeyAlias=gate"}, Tested: time.Date(2027, 1, 6, 6, 33, 25, 842977646, time.UTC)},
		{ID: "shop-17b1c6", Name: "shop", Destination: "me@shop.example:22", Color: "#1b9aaa"},
		{ID: "ubuntu-9568be", Name: "ubuntu", Destination: "wsl:me@Ubuntu-24.04", Color: "#db61a2", AutomountRoot: "/windows"},
		{ID: "machine-7fc6da", Name: "实验室", Destination: "me@[2001:db8::1]:2222", Color: "#a371f7", Identities: []string{key, lockedKey},
			Agent: true, Strict: true, Jump: []string{"gate", "me@hop.example:2200"}, SSHConfig: "/home/me/.ssh/work_config"},
	}
	removed := Machine{ID: "old-705eb1", Name: "old", Destination: address, Color: "#2da44e", Identities: []string{key}, Options: []string{"HostKeyAlias=old"}}
	dir := copyOfV1(t)
	isWhole := func() {
		t.Helper()
		got, err := Open(dir).List()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v (-want +got):\n%s", err, diff)
		}
		_, err = Open(dir).ByID(removed.ID)
		if gone, ok := errors.AsType[*NotConfiguredError](err); !ok || !cmp.Equal(gone.Removed, &removed) {
			t.Fatalf("the removed machine is not on record as it was: %v", err)
		}
	}

	isWhole()
	if _, err := Open(dir).Edit("shop", func(*Machine) error { return nil }); err != nil {
		t.Fatal(err)
	}
	isWhole()
	again, err := Open(dir).Add(Machine{Name: "again", Destination: address, Options: removed.Options})
	if err != nil || again.ID != removed.ID {
		t.Errorf("the removed machine's workspaces are not resumed: id %q, %v", again.ID, err)
	}
}

func TestSecretsOfFormat1AreFoundInTheKeyring(t *testing.T) {
	const fingerprint = "SHA256:pcyBQOTql88MJKyIPIr8cdHIP+ph2pEWAFWJvB17Mgw"
	keyring.MockInit()
	secrets := OpenSecrets(copyOfV1(t))
	for _, stored := range []struct {
		account, machine string
		name             SecretName
	}{
		{"box-9e93ad: passphrase of /home/me/.ssh/locked", "box-9e93ad", PassphraseFor("/home/me/.ssh/locked")},
		{"gate-7890cf: password of dev@127.0.0.1:41659 " + fingerprint, "gate-7890cf",
			PasswordFor(Endpoint{User: "dev", Host: "127.0.0.1", Port: 41659}.Account(), fingerprint)},
	} {
		if err := keyring.Set("dshremote", stored.account, "kept"); err != nil {
			t.Fatal(err)
		}
		if got, err := secrets.Get(stored.machine, stored.name); got != "kept" {
			t.Errorf("%s: got %q, %v", stored.account, got, err)
		}
	}
}
