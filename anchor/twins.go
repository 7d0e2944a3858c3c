package anchor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folderFor returns the folder in dir that stands for a remote name. Windows and
// macOS cannot tell App from app, so whichever came second is spelled out.
func folderFor(dir, name string, windows bool) string {
	plain, spelled := escape(name, windows), spellOut(name)
	if exists(filepath.Join(dir, spelled)) || exists(filepath.Join(dir, plain)) && !lists(dir, plain) {
		return filepath.Join(dir, spelled)
	}
	return filepath.Join(dir, plain)
}

// spellOut leaves only what no file system folds, and always escapes the first byte.
func spellOut(name string) string {
	var spelled strings.Builder
	for at, char := range []byte(name) {
		if at > 0 && ('a' <= char && char <= 'z' || '0' <= char && char <= '9' || char == '-' || char == '_') {
			spelled.WriteByte(char)
		} else {
			fmt.Fprintf(&spelled, "%%%02X", char)
		}
	}
	return spelled.String()
}

// isTwin reports whether dir, below top, exists only as another spelling of some folder.
func isTwin(top, dir string) bool {
	for ; len(dir) > len(top); dir = filepath.Dir(dir) {
		if !lists(filepath.Dir(dir), filepath.Base(dir)) {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// lists reports whether dir holds exactly that name.
func lists(dir, name string) bool {
	entries, _ := os.ReadDir(dir) // What cannot be listed fails when it is used.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
}
