package sshpool

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dshremote/dshremote/machines"
)

// What a release has stored opens whole in every later one. So testdata/v1, which release 0.1.0
// wrote, never changes: a new format gets a sample of its own.
func TestHostKeysOfFormat1OpenWholeAndOutliveAChange(t *testing.T) {
	const (
		first  = "SHA256:pcyBQOTql88MJKyIPIr8cdHIP+ph2pEWAFWJvB17Mgw"
		second = "SHA256:iKSNRsHZNpgbSwsUfBC2PL/0tN1UTgfCyJCE2ISMviI"
		pinned = "SHA256:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	isWhole := func() {
		t.Helper()
		for _, stored := range []struct {
			at   machines.Endpoint
			want hostRecord
		}{
			{machines.Endpoint{Host: "127.0.0.1", Port: 41659}, hostRecord{Type: "ssh-ed25519", Fingerprint: second, Confirmed: true, Replaced: []string{first}}},
			{machines.Endpoint{Host: "127.0.0.1", Port: 41659, HostKeyAlias: "gate"}, hostRecord{Type: "ssh-ed25519", Fingerprint: first}},
			{machines.Endpoint{Host: "127.0.0.1", Port: 41659, HostKeyAlias: "old"}, hostRecord{Type: "ssh-ed25519", Fingerprint: first}},
			{machines.Endpoint{Host: "shop.example", Port: 22}, hostRecord{Fingerprint: pinned}},
		} {
			known, err := OpenHostKeys(dir).lookUp(stored.at)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(stored.want, known.ours); diff != "" {
				t.Errorf("%s (-want +got):\n%s", known.name, diff)
			}
		}
	}

	isWhole()
	if _, err := OpenHostKeys(dir).Pin("new.example:22", pinned); err != nil {
		t.Fatal(err)
	}
	isWhole()
}
