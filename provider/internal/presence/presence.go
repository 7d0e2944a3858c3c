// Package presence tells which of this computer's clients have died with work
// left on a machine. A client locks a record for as long as it lives, and the
// system drops that lock however the client ends. A machine cannot tell a dead
// client from a sleeping one; this computer can.
package presence

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/dshremote/dshremote/internal/statefile"
)

const folderName = "clients"

// forgetAfter clears the records of machines that nobody connects to again.
const forgetAfter = 30 * 24 * time.Hour

var clientName = regexp.MustCompile(`^[A-Z2-7]+$`)

// Record stands for one client on one machine.
type Record struct {
	dir, machine string
	lock         *flock.Flock
}

// Announce records a client, whose name is from crypto/rand.Text, in a state folder.
func Announce(stateDir, machine, client string) (*Record, error) {
	dir := filepath.Join(stateDir, folderName)
	r := &Record{dir: dir, machine: machine}
	r.lock = flock.New(r.file(client))
	// Between its creation and its lock, a record would pass for a dead client's.
	err := statefile.Locked(dir, func() error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(r.file(client), []byte(r.origin()), 0o600); err != nil {
			return err
		}
		return r.lock.Lock()
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Record) file(client string) string { return filepath.Join(r.dir, r.machine+"."+client) }

// origin keeps a live client from looking dead where its lock does not show: in
// a copy of the folder, or on another computer that mounts it. WSL's distributions
// all have their computer's name.
func (r *Record) origin() string {
	computer, _ := os.Hostname()
	return computer + "\n" + os.Getenv("WSL_DISTRO_NAME") + "\n" + r.dir + "\n"
}

// Dead returns the machine's clients that have ended without tidying up. When in doubt it leaves one out.
func (r *Record) Dead() (clients []string) {
	_ = statefile.Locked(r.dir, func() error {
		entries, err := os.ReadDir(r.dir)
		for _, entry := range entries {
			file := filepath.Join(r.dir, entry.Name())
			if file == r.lock.Path() || isHeld(file) {
				continue
			}
			client, ofMachine := strings.CutPrefix(entry.Name(), r.machine+".")
			if origin, _ := os.ReadFile(file); ofMachine && clientName.MatchString(client) && string(origin) == r.origin() {
				clients = append(clients, client)
			} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > forgetAfter {
				_ = os.Remove(file)
			}
		}
		return err
	})
	return clients
}

func isHeld(file string) bool {
	probe := flock.New(file, flock.SetFlag(os.O_RDWR)) // Not O_CREATE: its client may just have removed it.
	free, err := probe.TryLock()
	return errors.Join(err, probe.Close()) != nil || !free
}

// Forget removes the records of dead clients whose work has been ended.
func (r *Record) Forget(clients []string) {
	for _, client := range clients {
		_ = os.Remove(r.file(client))
	}
}

// Close ends the record. Unless the client has tidied the machine, the next one will.
func (r *Record) Close(tidied bool) {
	_ = r.lock.Close()
	if tidied {
		_ = os.Remove(r.lock.Path())
	}
}

// Machines returns the machine of each record, live or dead.
func Machines(stateDir string) (machines []string) {
	entries, _ := os.ReadDir(filepath.Join(stateDir, folderName))
	for _, entry := range entries {
		machines = append(machines, strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
	}
	return machines
}
