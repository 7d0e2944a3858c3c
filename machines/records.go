package machines

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// records is the content of machines.json.
type records struct {
	Version  int       `json:"version"`
	Machines []Machine `json:"machines"`
	Removed  []Machine `json:"removed,omitempty"` // Oldest first.
}

// check finds what an edit by hand may have broken.
func (all *records) check() error {
	if all.Machines == nil {
		return errors.New("it has no list of machines")
	}
	ids, names := map[string]bool{}, map[string]bool{}
	for i, m := range slices.Concat(all.Machines, all.Removed) {
		if _, err := m.Normalized(); err != nil {
			return err
		}
		if !idPattern.MatchString(m.ID) || ids[m.ID] {
			return fmt.Errorf("the id %q of machine %s is invalid or used twice", m.ID, m.Name)
		}
		name := strings.ToLower(m.Name)
		if i < len(all.Machines) && names[name] {
			return fmt.Errorf("two machines are named %s", m.Name)
		}
		ids[m.ID], names[name] = true, true
	}
	return nil
}

func (all *records) find(name string) (int, error) {
	hasName := func(m Machine) bool { return strings.EqualFold(m.Name, strings.TrimSpace(name)) }
	if i := slices.IndexFunc(all.Machines, hasName); i >= 0 {
		return i, nil
	}
	unknown := &UnknownNameError{Name: name, Removed: all.lastRemoved(hasName)}
	for _, m := range all.Machines {
		unknown.Known = append(unknown.Known, m.Name)
	}
	return 0, unknown
}

func (all *records) checkFree(name string) error {
	if i, err := all.find(name); err == nil {
		m := all.Machines[i]
		return fmt.Errorf("machine %s already exists (%s): choose another name, or change it with `dshremote machine edit %[1]s`", m.Name, m.Destination)
	}
	return nil
}

func (all *records) lastRemoved(matches func(Machine) bool) *Machine {
	for _, m := range slices.Backward(all.Removed) {
		if matches(m) {
			return new(m.clone())
		}
	}
	return nil
}

func (all *records) renameHops(from, to string) {
	for _, m := range slices.Concat(all.Machines, all.Removed) {
		for i, hop := range m.Jump {
			if strings.EqualFold(hop, from) {
				m.Jump[i] = to
			}
		}
	}
}
