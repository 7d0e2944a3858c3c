//go:build !windows

package statefile

import "os"

func makePrivateFolder(dir string) error { return os.MkdirAll(dir, 0o700) }
