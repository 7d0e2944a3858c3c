//go:build unix

package wsl

// anyRegistered holds wherever a Unix has wsl.exe, for that is a distribution itself.
func anyRegistered() bool { return true }
