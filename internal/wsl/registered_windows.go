package wsl

import (
	"slices"

	"golang.org/x/sys/windows/registry"
)

// anyRegistered reports whether WSL is installed, and this account has a distribution.
// wsl.exe cannot be asked: Windows has one even without WSL, which opens a window to
// offer the install, and waits a minute for a key.
func anyRegistered() bool {
	// The second is the service of the WSL that came with Windows 10.
	return slices.ContainsFunc([]string{"WSLService", "LxssManager"}, hasService) && hasDistribution()
}

func hasService(name string) bool {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Services\`+name, registry.QUERY_VALUE)
	if err == nil {
		_ = key.Close()
	}
	return err == nil
}

func hasDistribution() bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Lxss`, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	info, err := key.Stat()
	return err == nil && info.SubKeyCount > 0
}
