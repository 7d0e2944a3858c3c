package machines

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dshremote/dshremote/internal/statefile"
)

const (
	registryVersion = 1

	// A file younger than this could change again without its time changing.
	coarsestClock = 2 * time.Second
)

// palette colours new machines in turn. Each is legible on light and dark.
var palette = []string{"#2f81f7", "#d1711f", "#2da44e", "#a371f7", "#db61a2", "#1b9aaa", "#bf8700", "#e5534b"}

// Registry is the user's machines. It is safe for concurrent use, also from
// several processes, and each call sees every change made before it.
type Registry struct {
	path string

	mu       sync.Mutex
	cached   *records    // Never changed once stored.
	cachedAt fs.FileInfo // The file that cached was read from.
}

// Open returns the registry kept in stateDir. It touches no file.
func Open(stateDir string) *Registry {
	return &Registry{path: filepath.Join(stateDir, "machines.json")}
}

// List returns the machines in order of name.
func (r *Registry) List() ([]Machine, error) {
	all, err := r.current()
	if err != nil {
		return nil, err
	}
	list := make([]Machine, len(all.Machines))
	for i, m := range all.Machines {
		list[i] = m.clone()
	}
	return list, nil
}

// ByName finds a machine by its name, in any case, or returns an *UnknownNameError.
func (r *Registry) ByName(name string) (Machine, error) {
	all, err := r.current()
	if err != nil {
		return Machine{}, err
	}
	i, err := all.find(name)
	if err != nil {
		return Machine{}, err
	}
	return all.Machines[i].clone(), nil
}

// ByID finds a machine by its ID, or returns a *NotConfiguredError.
func (r *Registry) ByID(id string) (Machine, error) {
	all, err := r.current()
	if err != nil {
		return Machine{}, err
	}
	hasID := func(m Machine) bool { return m.ID == id }
	if i := slices.IndexFunc(all.Machines, hasID); i >= 0 {
		return all.Machines[i].clone(), nil
	}
	gone := &NotConfiguredError{ID: id, Removed: all.lastRemoved(hasID)}
	if gone.Removed != nil {
		gone.freeName = FreeName(gone.Removed.Name, all.Machines)
	}
	return Machine{}, gone
}

// Add records a machine and returns it as stored. If a removed machine led to
// the same place, or had the same name and destination and no contrary route,
// the new one takes its ID and so resumes its workspaces.
func (r *Registry) Add(m Machine) (Machine, error) {
	m, err := m.Normalized()
	if err != nil {
		return Machine{}, err
	}
	err = r.change(func(all *records) error {
		if err := all.checkFree(m.Name); err != nil {
			return err
		}
		earlier := all.lastRemoved(func(old Machine) bool { return old.SamePlace(m) && strings.EqualFold(old.Name, m.Name) })
		if earlier == nil {
			earlier = all.lastRemoved(m.SamePlace)
		}
		if earlier == nil {
			earlier = all.lastRemoved(m.retypes)
		}
		m.ID = newID(m.Name)
		color := palette[(len(all.Machines)+len(all.Removed))%len(palette)]
		if earlier != nil {
			m.ID, color = earlier.ID, earlier.Color
			all.Removed = slices.DeleteFunc(all.Removed, func(old Machine) bool { return old.ID == m.ID })
		}
		if m.Color == "" {
			m.Color = color
		}
		all.Machines = append(all.Machines, m)
		return nil
	})
	return m, err
}

// Edit lets edit change anything but the ID, and returns the machine as stored.
// Machines that jump through it follow a new name.
func (r *Registry) Edit(name string, edit func(*Machine) error) (edited Machine, err error) {
	err = r.change(func(all *records) error {
		i, err := all.find(name)
		if err != nil {
			return err
		}
		old := all.Machines[i]
		edited = old.clone()
		if err := edit(&edited); err != nil {
			return err
		}
		if edited, err = edited.Normalized(); err != nil {
			return err
		}
		edited.ID = old.ID
		if !strings.EqualFold(edited.Name, old.Name) {
			if err := all.checkFree(edited.Name); err != nil {
				return err
			}
		}
		all.Machines[i] = edited
		all.renameHops(old.Name, edited.Name)
		return nil
	})
	return edited, err
}

// MarkTested records that m has just logged in, if it is saved with those settings.
func (r *Registry) MarkTested(m Machine) error {
	if saved, err := r.ByID(m.ID); err != nil || r.Settings(saved) != r.Settings(m) {
		return nil
	}
	return r.change(func(all *records) error {
		for i := range all.Machines {
			if all.Machines[i].ID == m.ID {
				all.Machines[i].Tested = time.Now().UTC()
			}
		}
		return nil
	})
}

// Remove strands a machine's workspaces until the same place is added again.
// It refuses a jump host in use, whose name would then be taken for an address.
func (r *Registry) Remove(name string) (removed Machine, err error) {
	err = r.change(func(all *records) error {
		i, err := all.find(name)
		if err != nil {
			return err
		}
		removed = all.Machines[i]
		all.Machines = slices.Delete(all.Machines, i, i+1)
		for _, m := range all.Machines {
			if slices.ContainsFunc(m.Jump, func(hop string) bool { return strings.EqualFold(hop, removed.Name) }) {
				return fmt.Errorf("%s is a jump host of %s: first remove %[2]s, or run `dshremote machine edit %[2]s --jump HOSTS`", removed.Name, m.Name)
			}
		}
		all.Removed = append(all.Removed, removed)
		return nil
	})
	return removed, err
}

func (r *Registry) current() (*records, error) {
	r.mu.Lock()
	defer r.mu.Unlock()

	info, statErr := os.Stat(r.path)
	if statErr == nil && r.cached != nil && os.SameFile(info, r.cachedAt) &&
		info.ModTime().Equal(r.cachedAt.ModTime()) && info.Size() == r.cachedAt.Size() {
		return r.cached, nil
	}
	all, err := r.read()
	if err == nil && statErr == nil && time.Since(info.ModTime()) > coarsestClock {
		r.cached, r.cachedAt = all, info
	}
	return all, err
}

func (r *Registry) read() (*records, error) {
	var all records
	switch err := statefile.Read(r.path, registryVersion, &all); {
	case errors.Is(err, fs.ErrNotExist):
		return &records{Version: registryVersion, Machines: []Machine{}}, nil
	case err != nil:
		return nil, err
	}
	if err := all.check(); err != nil {
		return nil, &statefile.DamagedError{Path: r.path, Cause: err}
	}
	return &all, nil
}

func (r *Registry) change(apply func(*records) error) error {
	return statefile.Locked(r.path, func() error {
		all, err := r.read()
		if err != nil {
			return err
		}
		if err := apply(all); err != nil {
			return err
		}
		slices.SortFunc(all.Machines, func(a, b Machine) int {
			return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
		})
		return statefile.Write(r.path, all)
	})
}
