package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/machines"
)

// The files of dsh-remote-development, below its root.
const (
	machinesFile = "machines.json"
	pinsFile     = "known_hosts.json"
	anchorFile   = ".dsh-remote-development.json"
)

// account is how its machines, their proxies and its anchors name a login.
type account struct {
	Host     string      `json:"host"`
	Port     json.Number `json:"port"` // Its form may have saved the number as text.
	Username string      `json:"username"`
}

type login struct {
	account
	Password       string `json:"password"`
	Passphrase     string `json:"passphrase"`
	PrivateKeyPath string `json:"privateKeyPath"`
}

type sourceMachine struct {
	login
	ID          string `json:"id"`
	Name        string `json:"name"`
	UseAgent    bool   `json:"useAgent"`
	HostKeyMode string `json:"hostKeyMode"`
	Color       string `json:"color"`
	Proxy       *login `json:"proxy"`
}

type sourceAnchor struct {
	account
	RemotePath string `json:"remotePath"`
}

// id is what joins an anchor to its machine.
func (a account) id() string {
	return cmp.Or(a.Host, "?") + "|" + a.port() + "|" + cmp.Or(a.Username, "?")
}

func (a account) port() string { return cmp.Or(strings.TrimLeft(a.Port.String(), "0"), "22") }

// destination spells out user and port, as that plugin reads no ssh_config.
func (a account) destination(defaultUser string) machines.Destination {
	port, err := strconv.Atoi(a.port())
	if err != nil {
		port = -1 // The registry names the fault.
	}
	return machines.Destination{User: cmp.Or(strings.TrimSpace(a.Username), defaultUser), Host: strings.Trim(a.Host, "[] "), Port: port}
}

// readMachines leaves each entry undecoded, so that a bad one spoils no other.
func readMachines(path string) ([]json.RawMessage, error) {
	var file struct {
		Version  int               `json:"version"`
		Machines []json.RawMessage `json:"machines"`
		List     json.RawMessage   `json:"list"`
	}
	switch err := readJSON(path, &file); {
	case err != nil:
		return nil, err
	case file.Machines == nil && file.List != nil:
		return nil, fmt.Errorf("%s belongs to the dsh-remote plugin, which cannot be imported: add its machines with `dshremote machine add`", path)
	case file.Machines == nil:
		return nil, fmt.Errorf("%s has no list of machines: check that it is dsh-remote-development's file", path)
	case file.Version > 1:
		return nil, fmt.Errorf("%s has format version %d, and only 1 is known: upgrade dshremote", path, file.Version)
	}
	return file.Machines, nil
}

// fingerprint turns that plugin's padded base64 into OpenSSH's form.
func fingerprint(pin string) (string, error) {
	pin = strings.TrimRight(strings.TrimPrefix(strings.TrimSpace(pin), "SHA256:"), "=")
	if hash, err := base64.RawStdEncoding.DecodeString(pin); err != nil || len(hash) != 32 {
		return "", errors.New("it is not a SHA-256 fingerprint")
	}
	return "SHA256:" + pin, nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), value); err != nil {
		return fmt.Errorf("%s is damaged (%w): repair it and import again", path, err)
	}
	return nil
}
