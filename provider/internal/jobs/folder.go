package jobs

import (
	"crypto/rand"
	_ "embed"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

var (
	//go:embed supervisor.sh
	supervisorSource string
	//go:embed stop.sh
	stopSource string
	//go:embed control.sh
	controlSource string
	//go:embed folder.sh
	folderSource string

	// SupervisorLibrary is for the shells that run jobs.
	SupervisorLibrary = shell.Library(supervisorSource)
	// ControlLibrary is for the resident shell, which must call keep_lease as it exits.
	ControlLibrary = shell.Library(stopSource + controlSource + folderSource)
)

// Folder is one client's private folder on one machine, across connections.
type Folder struct {
	Client string        // names the client on this machine
	Lease  time.Duration // how long jobs outlive a link

	saveLease time.Duration // how long the records of saves do
	holders   atomic.Int64
	jobs      atomic.Int64 // those of which something may be running

	mu   sync.Mutex
	path string
}

// NewFolder makes nothing on the machine yet.
func NewFolder(lease, saveLease time.Duration) *Folder {
	return &Folder{Client: rand.Text()[:12], Lease: lease, saveLease: saveLease}
}

// Hold is the script by which a resident shell takes the folder.
func (f *Folder) Hold() string {
	return shell.Command("hold_folder", f.Path(), f.Client+"."+rand.Text()[:10],
		strconv.FormatInt(f.holders.Add(1), 10), seconds(f.Lease), seconds(f.saveLease))
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) }

// Reap is the script, for after Hold, that ends the jobs of dead clients and removes their folders.
func Reap(clients []string) string { return shell.Command("reap", clients...) }

// Finish is the script that ends every job and removes the folder.
func (f *Folder) Finish() string { return shell.Command("finish", f.Client) }

// HasJobs reports whether a process of any job may be left.
func (f *Folder) HasJobs() bool { return f.jobs.Load() > 0 }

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
