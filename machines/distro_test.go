package machines

import (
	"testing"

	"pgregory.net/rapid"
)

func TestADistributionIsStoredAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Distro{
			Name: rapid.StringMatching(`[0-9]{1,5}|[A-Za-z0-9._][A-Za-z0-9._-]{0,9}`).Draw(t, "name"),
			User: rapid.StringMatching(`([a-z_][a-z0-9-]{0,5})?`).Draw(t, "user"),
		}
		stored, err := Machine{Name: "box", Destination: want.String()}.Normalized()
		if got, ok := stored.Distro(); err != nil || !ok || got != want {
			t.Fatalf("%s became %+v, %v", want, stored, err)
		}
	})
}
