package sshpool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// key is something to offer for publickey login. The library calls Sign only
// when the server would take the public half, so only then is signer called,
// and only then may it ask for a passphrase.
type key struct {
	name   string
	public ssh.PublicKey // Nil for an old encrypted file that does not show it.
	signer func() (ssh.Signer, error)
	login  *login
}

func (k *key) PublicKey() ssh.PublicKey { return k.public }

func (k *key) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k *key) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (signature *ssh.Signature, err error) {
	l := k.login
	defer l.pause()()
	if strings.HasPrefix(k.public.Type(), "sk-") {
		l.auth.neededPerson = true
	}
	signer, err := k.signer()
	if choosy, hasAlgorithms := signer.(ssh.AlgorithmSigner); hasAlgorithms {
		signature, err = choosy.SignWithAlgorithm(random, data, algorithm)
	} else if err == nil {
		signature, err = signer.Sign(random, data)
	}
	if err != nil {
		l.auth.trying = "" // The server did not refuse it.
		l.problem("the server would take %s, but %v", k.name, err)
	}
	return signature, err
}

func (l *login) nextKey() *key {
	a := &l.auth
	if !a.keysLoaded {
		a.keysLoaded, a.keys = true, l.loadKeys()
	}
	for len(a.keys) > 0 {
		next := a.keys[0]
		a.keys = a.keys[1:]
		if next.public != nil {
			return next
		}
		signer, err := next.signer()
		if err == nil {
			next.public = signer.PublicKey()
			return next
		}
		l.problem("%s was passed over, as %v", next.name, err)
	}
	return nil
}

// loadKeys reads the keys anew, since certificates get renewed. Each refusal
// counts against the server's MaxAuthTries, so the likeliest come first: those
// that the user named, then the agent's, then the default files.
func (l *login) loadKeys() []*key {
	e := l.endpoint
	inAgent := l.agentKeys()
	named, defaults := l.fileKeys(e.Identities, inAgent, true), l.fileKeys(e.DefaultIdentities, inAgent, false)
	defaults = append(defaults, l.fileKeys(e.SpareIdentities, inAgent, true)...)

	var certified []*key
	for _, path := range e.Certificates {
		if certificate := l.certify(path, slices.Concat(named, inAgent, defaults), true); certificate != nil {
			certified = append(certified, certificate)
		}
	}
	if e.IdentitiesOnly {
		inAgent = slices.DeleteFunc(inAgent, func(k *key) bool { return findKey(slices.Concat(named, defaults), k.public) == nil })
	}

	var keys []*key
	for _, k := range slices.Concat(certified, named, inAgent, defaults) {
		if !slices.ContainsFunc(keys, func(seen *key) bool { return sameKey(seen.public, k.public) }) {
			keys = append(keys, k)
		}
	}
	return preferring(keys, func(k *key) bool { return k.public != nil })
}

// fileKeys gives each file's key, after the certificate that lies beside it.
func (l *login) fileKeys(paths []string, inAgent []*key, named bool) (keys []*key) {
	for _, path := range paths {
		file, err := readKeyFile(path)
		k := &key{name: "key " + path, public: file.public, login: l}
		if held := findKey(inAgent, file.public); held != nil && file.signer == nil {
			k.name, k.signer = k.name+" in the agent", held.signer
		} else if err == nil {
			k.signer = func() (ssh.Signer, error) { return l.unlock(file) }
		} else {
			if named || !errors.Is(err, fs.ErrNotExist) {
				l.problem("cannot use key %s: %v", path, err)
			}
			continue
		}
		if certificate := l.certify(strings.TrimSuffix(path, ".pub")+"-cert.pub", []*key{k}, false); certificate != nil {
			keys = append(keys, certificate)
		}
		keys = append(keys, k)
	}
	return keys
}

// certify pairs a certificate file with the key that it certifies.
func (l *login) certify(path string, keys []*key, named bool) *key {
	public, err := readPublicKey(path)
	certificate, isCertificate := public.(*ssh.Certificate)
	if !isCertificate {
		if err == nil {
			err = errors.New("it holds a plain key")
		}
		if named || !errors.Is(err, fs.ErrNotExist) {
			l.problem("cannot use certificate %s: %v", path, err)
		}
		return nil
	}
	holder := findKey(keys, certificate)
	if holder == nil && !named && keys[0].public == nil {
		holder = keys[0]
	}
	if holder == nil {
		l.problem("cannot use certificate %s: its private key is in no identity file and not in the agent", path)
		return nil
	}
	if end := certificate.ValidBefore; end < uint64(time.Now().Unix()) {
		l.problem("certificate %s expired at %s: renew it", path, time.Unix(int64(end), 0).Format(time.RFC3339))
	}
	return &key{name: "certificate " + path, public: certificate, signer: holder.signer, login: l}
}

// problem tells the user at once, so that a password prompt in place of a key
// is no surprise, and again in the error if the login fails.
func (l *login) problem(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.auth.problems = append(l.auth.problems, text)
	l.note("%s", text)
}

// findKey finds the holder of a key's private half, whether or not either is certified.
func findKey(keys []*key, public ssh.PublicKey) *key {
	for _, k := range keys {
		if sameKey(plainKey(k.public), plainKey(public)) {
			return k
		}
	}
	return nil
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

func plainKey(public ssh.PublicKey) ssh.PublicKey {
	if certificate, isCertificate := public.(*ssh.Certificate); isCertificate {
		return certificate.Key
	}
	return public
}
