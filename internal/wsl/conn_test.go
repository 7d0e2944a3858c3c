//go:build unix

package wsl

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/dshremote/dshremote/machines"
)

// The wsl.exe on PATH only starts the real one, as does the interop of a distribution.
func TestAStartIsGivenUpAlthoughAChildOfWslExeHoldsItsPipes(t *testing.T) {
	dir := t.TempDir()
	begun := filepath.Join(dir, "begun")
	script := "#!/bin/sh\n(: >\"${0%/*}/begun\"; while read -r _; do :; done)\nexit\n"
	if err := errors.Join(syscall.Mkfifo(begun, 0o600), os.WriteFile(filepath.Join(dir, "wsl.exe"), []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = os.ReadFile(begun)
		cancel()
	}()
	if _, err := Dial(ctx, machines.Machine{Destination: "wsl:Ubuntu"}); !errors.Is(err, context.Canceled) {
		t.Errorf("the start ended with %v", err)
	}
}
