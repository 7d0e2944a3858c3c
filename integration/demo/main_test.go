//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheDemoFixesTheTestAndLeavesNothingBehind(t *testing.T) {
	home, temp := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("DSH_HOME", home)
	t.Setenv("TMPDIR", temp)
	var out strings.Builder

	if err := run(&out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}

	if failures := strings.Count(out.String(), "FAIL"); failures != 1 {
		t.Errorf("want one failure, before the fix; got %d:\n%s", failures, &out)
	}
	for _, dir := range []string{home, temp} {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s holds %v (%v)", dir, left, err)
		}
	}
}
