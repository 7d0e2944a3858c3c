// Package importer brings over the machines, pinned host keys and workspaces of
// the dsh-remote-development plugin. It changes none of that plugin's files, and
// running it again adds only what is missing.
package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

// Outcome is what became of an item.
type Outcome string

// Only Failed calls for the user to act.
const (
	Imported Outcome = "imported"
	Present  Outcome = "present"
	Skipped  Outcome = "skipped"
	Failed   Outcome = "failed"
)

// Item is one thing that was found. Its text is printable and holds no secret.
type Item struct {
	Kind    string  `json:"kind"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// Options says where to import from and to.
type Options struct {
	// Root is that plugin's folder.
	Root     string
	StateDir string
	// Remember copies its plain-text secrets into the OS keyring.
	Remember bool
}

type importer struct {
	Options
	registry *machines.Registry

	items []Item
	pins  map[string]string           // Fingerprints by lower-case host:port.
	owner map[string]machines.Machine // By that plugin's machine id.
}

// DefaultRoot is where that plugin keeps its files unless told otherwise.
func DefaultRoot(stateDir string) string {
	return filepath.Join(filepath.Dir(stateDir), "remote-workspaces")
}

// Run imports what it can. An error means that nothing was imported.
func Run(options Options) ([]Item, error) {
	entries, err := readMachines(filepath.Join(options.Root, machinesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("nothing to import, as %s holds no %s: if dsh-remote-development has an anchorRoot setting, give that folder", options.Root, machinesFile)
	} else if err != nil {
		return nil, err
	}
	im := &importer{Options: options, registry: machines.Open(options.StateDir), items: []Item{}, pins: map[string]string{}, owner: map[string]machines.Machine{}}
	if _, err := im.registry.List(); err != nil {
		return nil, err
	}
	// Pins come first: without them a machine would trust whoever answers next.
	if err := im.importPins(); err != nil {
		return nil, err
	}
	for i, entry := range entries {
		var source sourceMachine
		if err := json.Unmarshal(entry, &source); err != nil {
			im.report("machine", fmt.Sprintf("number %d", i+1), Failed, err.Error())
			continue
		}
		im.importMachine(source)
	}
	im.importWorkspaces()
	return im.items, nil
}

func (im *importer) report(kind, name string, outcome Outcome, detail string) {
	im.items = append(im.items, Item{kind, printable.Line(name), outcome, printable.Line(detail)})
}

func (im *importer) importPins() error {
	var pins map[string]struct {
		Fingerprint string `json:"fingerprint"`
	}
	if err := readJSON(filepath.Join(im.Root, pinsFile), &pins); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		pin, err := fingerprint(pins[name].Fingerprint)
		host, port, found := strings.CutLast(name, ":") // An IPv6 address has no brackets there.
		if !found || host == "" {
			err = errors.New("it is not for a host:port")
		}
		if err != nil {
			im.report("host key", name, Failed, err.Error()+"; check the key with `dshremote machine trust`")
			continue
		}
		address := strings.ToLower(net.JoinHostPort(strings.Trim(host, "[]"), port))
		im.pins[address] = pin
		switch earlier, err := sshpool.OpenHostKeys(im.StateDir).Pin(address, pin); {
		case err != nil:
			return err
		case earlier == "":
			im.report("host key", address, Imported, pin)
		case earlier == pin:
			im.report("host key", address, Present, pin)
		default:
			im.report("host key", address, Skipped, fmt.Sprintf("%s is already on record and stays; the pin was %s", earlier, pin))
		}
	}
	return nil
}

// importWorkspaces adopts each anchor where it lies, because DSH sessions know
// their workspace by that folder. The names of the folders are lossy.
func (im *importer) importWorkspaces() {
	anchors := anchor.Open(im.StateDir)
	markers, _ := fs.Glob(os.DirFS(im.Root), "*/*/"+anchorFile) // The pattern is valid.
	for _, marker := range markers {
		marker = filepath.Join(im.Root, marker)
		dir := filepath.Dir(marker)
		var source sourceAnchor
		if err := readJSON(marker, &source); err != nil {
			im.report("workspace", dir, Failed, err.Error())
			continue
		}
		m, known := im.owner[source.id()]
		if !known {
			im.report("workspace", dir, Skipped, fmt.Sprintf("its machine, %s, is not among those imported", source.destination("root")))
			continue
		}
		place := anchor.Place{Machine: m.ID, Path: path.Clean(source.RemotePath)}
		name := m.Name + ":" + place.Path
		if current, adopted, _ := anchors.Locate(anchor.Canonical(dir)); adopted && current == place {
			im.report("workspace", name, Present, dir)
		} else if adopted {
			im.report("workspace", name, Skipped, dir+" was imported before, and stays with that machine")
		} else if err := anchors.Adopt(dir, place); err != nil {
			im.report("workspace", name, Failed, err.Error())
		} else {
			im.report("workspace", name, Imported, dir)
		}
	}
}
