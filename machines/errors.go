package machines

import (
	"cmp"
	"fmt"
	"strings"
)

// NotConfiguredError reports an ID whose machine was removed or never existed.
type NotConfiguredError struct {
	ID string
	// Removed is the machine as it was, or nil if there is no record of it.
	Removed *Machine

	freeName string // Its name, or a variant if another machine has taken that.
}

func (e *NotConfiguredError) Error() string {
	if e.Removed == nil {
		return fmt.Sprintf("machine is no longer configured, and its id %q is not on record: "+
			"restore machines.json, or run `dshremote machine add NAME DEST` and add the workspace again", e.ID)
	}
	again := *e.Removed
	again.Name = cmp.Or(e.freeName, again.Name)
	return fmt.Sprintf("machine is no longer configured: %s (%s) was removed; to resume its workspaces, run `%s`",
		e.Removed.Name, e.Removed.Destination, again.AddCommand())
}

// UnknownNameError reports a name that no machine has.
type UnknownNameError struct {
	Name  string
	Known []string
	// Removed is the machine that last had the name, if any.
	Removed *Machine
}

func (e *UnknownNameError) Error() string {
	if e.Removed != nil {
		return (&NotConfiguredError{ID: e.Removed.ID, Removed: e.Removed}).Error()
	}
	known := "there are no machines yet"
	if len(e.Known) > 0 {
		known = "known: " + strings.Join(e.Known, ", ")
	}
	return fmt.Sprintf("unknown machine %q (%s): add it with `dshremote machine add NAME [USER@]HOST[:PORT]`", e.Name, known)
}
