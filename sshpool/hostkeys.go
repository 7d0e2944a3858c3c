package sshpool

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/dshremote/dshremote/internal/statefile"
	"github.com/dshremote/dshremote/machines"
)

const hostKeysVersion = 1

// HostKeys is our own record of host keys. The user's known_hosts files are
// only ever read.
type HostKeys struct{ path string }

type hostKeysFile struct {
	Version int                   `json:"version"`
	Hosts   map[string]hostRecord `json:"hosts"` // By the name that known_hosts would use.
}

type hostRecord struct {
	Type        string `json:"type,omitempty"` // Empty for an imported pin that no server has matched yet.
	Fingerprint string `json:"fingerprint"`
	// Confirmed is set when a person compared the key, which then outranks
	// known_hosts. Replaced lists the keys that it was confirmed against.
	Confirmed bool     `json:"confirmed,omitempty"`
	Replaced  []string `json:"replaced,omitempty"`
}

// OpenHostKeys returns the record kept in stateDir. It touches no file.
func OpenHostKeys(stateDir string) *HostKeys {
	return &HostKeys{filepath.Join(stateDir, "host_keys.json")}
}

// Pin records the SHA256: fingerprint of the server at host:port, unless one is
// on record already. It returns the fingerprint that was there before, if any.
func (h *HostKeys) Pin(address, fingerprint string) (earlier string, err error) {
	err = h.change(hostName(address), func(old hostRecord) hostRecord {
		if earlier = old.Fingerprint; earlier != "" {
			return old
		}
		return hostRecord{Fingerprint: fingerprint}
	})
	return earlier, err
}

func hostName(address string) string { return strings.ToLower(knownhosts.Normalize(address)) }

func (h *HostKeys) read() (hostKeysFile, error) {
	var file hostKeysFile
	if err := statefile.Read(h.path, hostKeysVersion, &file); errors.Is(err, fs.ErrNotExist) {
		return hostKeysFile{Version: hostKeysVersion, Hosts: map[string]hostRecord{}}, nil
	} else if err != nil {
		return file, err
	}
	if file.Hosts == nil {
		return file, &statefile.DamagedError{Path: h.path, Cause: errors.New("it has no hosts")}
	}
	for name, record := range file.Hosts {
		if !strings.HasPrefix(record.Fingerprint, "SHA256:") {
			return file, &statefile.DamagedError{Path: h.path, Cause: fmt.Errorf("%q has no fingerprint", name)}
		}
	}
	return file, nil
}

func (h *HostKeys) change(name string, change func(hostRecord) hostRecord) error {
	return statefile.Locked(h.path, func() error {
		file, err := h.read()
		if err != nil {
			return err
		}
		file.Hosts[name] = change(file.Hosts[name])
		return statefile.Write(h.path, file)
	})
}

// lookUp gathers what every source knows about an endpoint.
func (h *HostKeys) lookUp(e machines.Endpoint) (*knownKeys, error) {
	known := &knownKeys{store: h, name: hostName(e.Address()), principal: strings.ToLower(e.Host), allowed: e.HostKeyAlgorithms}
	if e.HostKeyAlias != "" {
		known.name, known.principal = strings.ToLower(e.HostKeyAlias), strings.ToLower(e.HostKeyAlias)
	}
	file, err := h.read()
	if err != nil {
		return nil, err
	}
	known.ours = file.Hosts[known.name]

	for _, path := range e.KnownHostsFiles {
		lines, err := readKnownHosts(path)
		known.unreadable = errors.Join(known.unreadable, err)
		known.add(lines)
	}
	return known, nil
}

func describeKey(key ssh.PublicKey) string {
	return key.Type() + " " + ssh.FingerprintSHA256(plainKey(key))
}
