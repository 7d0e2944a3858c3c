package machines

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/dshremote/dshremote/internal/statefile"
)

const (
	secretsVersion = 1
	keyringService = "dshremote"

	// The keyring library takes no context, and an unlock dialog can wait for ever.
	keyringTimeout = 30 * time.Second
)

// ErrMemoryOnly means that a secret is kept only until the process ends.
var ErrMemoryOnly = errors.New("no OS keyring is available, so the secret is kept in memory only, until this process ends")

// SecretName says what a secret is for. It is not secret itself.
type SecretName string

// PasswordFor names the password of an account on the server that holds the
// host key with this fingerprint. No other server can be given it.
func PasswordFor(account, fingerprint string) SecretName {
	return SecretName("password of " + account + " " + fingerprint)
}

// PassphraseFor names the passphrase of a key file.
func PassphraseFor(path string) SecretName {
	return SecretName("passphrase of " + path)
}

// Secrets holds what the user asked us to remember: in the OS keyring, or in
// memory where there is none. It is safe for concurrent use.
type Secrets struct {
	// The index lists the names in the keyring, which cannot be listed itself.
	// It also spares users who remember nothing an unlock dialog.
	indexPath string

	mu     sync.Mutex
	memory map[secretEntry]string // What the keyring could not take.
}

type secretIndex struct {
	Version int           `json:"version"`
	Entries []secretEntry `json:"entries"`
}

type secretEntry struct {
	Machine string     `json:"machine"`
	Name    SecretName `json:"name"`
}

func (e secretEntry) account() string { return e.Machine + ": " + string(e.Name) }

// OpenSecrets returns the secrets of the machines in stateDir. It touches no file.
func OpenSecrets(stateDir string) *Secrets {
	return &Secrets{indexPath: filepath.Join(stateDir, "keyring.json"), memory: map[secretEntry]string{}}
}

// Get returns a machine's secret, or "" if none is remembered.
func (s *Secrets) Get(machineID string, name SecretName) (string, error) {
	entry := secretEntry{machineID, name}
	s.mu.Lock()
	secret, inMemory := s.memory[entry]
	s.mu.Unlock()
	if inMemory {
		return secret, nil
	}
	index, err := s.readIndex()
	if err != nil || !slices.Contains(index.Entries, entry) {
		return "", err
	}
	return callKeyring(func() (string, error) { return keyring.Get(keyringService, entry.account()) })
}

// Set remembers a machine's secret. With no keyring it returns ErrMemoryOnly.
func (s *Secrets) Set(machineID string, name SecretName, secret string) error {
	entry := secretEntry{machineID, name}
	_, err := callKeyring(func() (string, error) { return "", keyring.Set(keyringService, entry.account(), secret) })
	s.mu.Lock()
	delete(s.memory, entry)
	if err != nil {
		s.memory[entry] = secret
	}
	s.mu.Unlock()
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrMemoryOnly, err)
	}
	return s.changeIndex(func(entries []secretEntry) []secretEntry {
		return append(slices.DeleteFunc(entries, func(old secretEntry) bool { return old == entry }), entry)
	})
}

// Forget deletes one secret of a machine.
func (s *Secrets) Forget(machineID string, name SecretName) error {
	return s.forget(func(entry secretEntry) bool { return entry == secretEntry{machineID, name} })
}

// ForgetAll deletes every secret of a machine.
func (s *Secrets) ForgetAll(machineID string) error {
	return s.forget(func(entry secretEntry) bool { return entry.Machine == machineID })
}

func (s *Secrets) forget(matches func(secretEntry) bool) error {
	s.mu.Lock()
	for entry := range s.memory {
		if matches(entry) {
			delete(s.memory, entry)
		}
	}
	s.mu.Unlock()

	index, err := s.readIndex()
	if err != nil || !slices.ContainsFunc(index.Entries, matches) {
		return err
	}
	for _, entry := range index.Entries {
		if !matches(entry) {
			continue
		}
		if _, err := callKeyring(func() (string, error) { return "", keyring.Delete(keyringService, entry.account()) }); err != nil {
			return fmt.Errorf("cannot delete %q from the OS keyring (%w): delete it there, under %s", entry.account(), err, keyringService)
		}
	}
	return s.changeIndex(func(entries []secretEntry) []secretEntry { return slices.DeleteFunc(entries, matches) })
}

func (s *Secrets) readIndex() (secretIndex, error) {
	index := secretIndex{Version: secretsVersion}
	if err := statefile.Read(s.indexPath, secretsVersion, &index); !errors.Is(err, fs.ErrNotExist) {
		return index, err
	}
	return index, nil
}

func (s *Secrets) changeIndex(change func([]secretEntry) []secretEntry) error {
	return statefile.Locked(s.indexPath, func() error {
		index, err := s.readIndex()
		if err != nil {
			return err
		}
		index.Entries = change(index.Entries)
		return statefile.Write(s.indexPath, index)
	})
}

// callKeyring bounds a call, and counts an absent entry as an empty one.
func callKeyring(call func() (string, error)) (string, error) {
	type result struct {
		secret string
		err    error
	}
	done := make(chan result, 1)
	go func() {
		secret, err := call()
		done <- result{secret, err}
	}()
	select {
	case r := <-done:
		if errors.Is(r.err, keyring.ErrNotFound) {
			return "", nil
		}
		return r.secret, r.err
	case <-time.After(keyringTimeout):
		return "", errors.New("the OS keyring did not answer")
	}
}
