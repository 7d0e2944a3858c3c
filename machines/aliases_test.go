package machines

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAliasesOfAFileSavedOnWindows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte("\ufeffHost web\r\n  User me\r\nHost db\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Aliases(path); err != nil || !slices.Equal(got, []string{"web", "db"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
