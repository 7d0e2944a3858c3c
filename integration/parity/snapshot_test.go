//go:build linux

package parity

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/dshremote/dshremote/integration/testhost"
)

// writable lists every folder in which a login can leave something.
var writable = []string{"/srv", "/home", "/root", "/tmp", "/var/tmp", "/dev/shm"}

// notCompared matches a machine's own random key, and what DSH itself keeps in /tmp.
var notCompared = regexp.MustCompile(`/\.ssh$|^/tmp/(dsh-spill-|dsh-subprocess-|node-)`)

type fileState struct {
	Mode     string
	UID, GID uint32
	Links    uint64 // of a regular file
	Content  string // or the target of a symlink
}

// snapshot describes everything below some folders of a machine, by path.
func snapshot(m *testhost.Machine, roots ...string) (map[string]fileState, error) {
	files := map[string]fileState{}
	visit := func(local string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(local, m.Path(""))
		if notCompared.MatchString(name) && entry.IsDir() {
			return fs.SkipDir
		}
		files[name], err = describe(local)
		return err
	}
	for _, root := range roots {
		if err := filepath.WalkDir(m.Path(root), visit); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func describe(local string) (fileState, error) {
	info, err := os.Lstat(local)
	if err != nil {
		return fileState{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	state := fileState{Mode: info.Mode().String(), UID: stat.Uid, GID: stat.Gid}
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		state.Content, err = os.Readlink(local)
	case 0:
		var content []byte
		content, err = os.ReadFile(local)
		state.Links, state.Content = uint64(stat.Nlink), string(content) //nolint:unconvert // 32 bits on arm64
		if len(content) > 200 {
			state.Content = fmt.Sprintf("%d bytes, SHA-256 %x", len(content), sha256.Sum256(content))
		}
	}
	return state, err
}
