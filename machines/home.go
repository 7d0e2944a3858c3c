package machines

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// sshHomes gives the folder that ~ means in ssh_config, and the one that it
// means to ssh, which asks the account database and ignores HOME. Where the two
// differ we follow HOME, as the rest of DSH does, unless only the other has a .ssh.
func sshHomes() (ours, theirs string) {
	ours, _ = os.UserHomeDir()
	account, err := user.Current()
	if err != nil || account.HomeDir == "" {
		return ours, ours
	}
	theirs = filepath.Clean(account.HomeDir)
	if ours == "" || sameFolder(ours, theirs) || !exists(filepath.Join(ours, ".ssh")) && exists(filepath.Join(theirs, ".ssh")) {
		return theirs, theirs
	}
	return filepath.Clean(ours), theirs
}

// movedConfig is the user's ssh_config if ssh would not find it by itself.
func movedConfig() string {
	ours, theirs := sshHomes()
	if path := filepath.Join(ours, ".ssh", "config"); ours != theirs && exists(path) {
		return path
	}
	return ""
}

// sshPath expands the ~ of a path from ssh_config. In some paths ssh -G has
// done so already, with its own idea of home.
func sshPath(path string) string {
	ours, theirs := sshHomes()
	if rest, inTheirs := strings.CutPrefix(path, theirs+string(filepath.Separator)); inTheirs && exists(filepath.Join(ours, rest)) {
		return filepath.Join(ours, rest)
	}
	return expandHome(path, ours)
}

// expandHome replaces a leading ~ or ~user.
func expandHome(path, home string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	end := strings.IndexAny(path+"/", "/"+string(filepath.Separator))
	if end > 1 {
		account, err := user.Lookup(path[1:end])
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	if home == "" {
		return path
	}
	return filepath.Join(home, path[end:])
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
