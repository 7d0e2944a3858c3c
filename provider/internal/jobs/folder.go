package jobs

import (
	"crypto/rand"
	_ "embed"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

var (
	//go:embed supervisor.sh
	supervisorSource string
	//go:embed control.sh
	controlSource string
	//go:embed folder.sh
	folderSource string

	// SupervisorLibrary is for the shells that run jobs.
	SupervisorLibrary = shell.Library(supervisorSource)
	// ControlLibrary is for the resident shell, which must call keep_lease as it exits.
	ControlLibrary = shell.Library(controlSource) + shell.Library(folderSource)
)

// Finish is the script that ends every job and removes the folder.
const Finish = "finish"

// Folder is one client's private folder on one machine, across connections.
type Folder struct {
	Owner    string        // the same for a client and its restarts
	Instance string        // different for each of them
	Lease    time.Duration // how long jobs outlive a client that has vanished

	mu   sync.Mutex
	path string
}

// Hold is the script by which a new resident shell takes the folder.
func (f *Folder) Hold() string {
	name := f.Owner + "." + f.Instance + "." + rand.Text()[:10]
	return shell.Command("hold_folder", f.Path(), name, rand.Text(), strconv.Itoa(int(f.Lease.Seconds()))) +
		shell.Command("reap", f.Owner, f.Instance)
}

// Held reads the answer to Hold.
func (f *Folder) Held(reply shell.Reply) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path = reply.Line("folder"); !path.IsAbs(f.path) || strings.ContainsRune(f.path, 0) {
		f.path = ""
	}
}

// Path is where the folder lies, or "" if the machine has no place for it.
func (f *Folder) Path() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.path
}
