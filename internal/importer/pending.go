package importer

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
)

// Pending names that plugin's machines whose destination none of saved has. It changes nothing.
func Pending(root string, saved []machines.Machine) (names []string, err error) {
	entries, err := readMachines(filepath.Join(root, machinesFile))
	for _, entry := range entries {
		var source sourceMachine
		if json.Unmarshal(entry, &source) != nil {
			continue
		}
		wanted := machines.Machine{Destination: source.destination("root").String()}
		if !slices.ContainsFunc(saved, func(m machines.Machine) bool { return wanted.SamePlace(machines.Machine{Destination: m.Destination}) }) {
			names = append(names, printable.Line(cmp.Or(source.Name, source.Host)))
		}
	}
	return names, err
}
