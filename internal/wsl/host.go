package wsl

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

// ToWindows returns Windows' name for a path of this computer, which differs
// when we run in a distribution ourselves.
func ToWindows(ctx context.Context, local string) (string, error) {
	if runtime.GOOS == "windows" || !strings.HasPrefix(local, "/") {
		return local, nil
	}
	return wslpath(ctx, "-w", local)
}

// FromWindows is the reverse of ToWindows.
func FromWindows(ctx context.Context, name string) (string, error) {
	if runtime.GOOS == "windows" {
		return name, nil
	}
	return wslpath(ctx, "-u", name)
}

func wslpath(ctx context.Context, direction, name string) (string, error) {
	output, err := exec.CommandContext(ctx, "wslpath", direction, name).Output()
	if err != nil {
		return "", fmt.Errorf("the distribution in which DSH runs cannot translate %s (wslpath: %w): use that path from Windows", name, err)
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}
