package sshpool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// defaultHostKeyAlgorithms is OpenSSH's order, for when there is no ssh to ask.
var defaultHostKeyAlgorithms = []string{
	ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
	ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
	ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
}

// HostKeyError is a host key that is unknown or has changed.
type HostKeyError struct {
	// Host is the name under which keys are looked up.
	Host    string `json:"host"`
	Offered Key    `json:"offered"`
	// Known is empty if the host is unknown.
	Known []Key `json:"known,omitempty"`
}

// Key identifies a host key.
type Key struct {
	Type        string `json:"type,omitempty"`
	Fingerprint string `json:"fingerprint"`
	// Source is the file, and perhaps the line, where a known key stands.
	Source string `json:"source,omitempty"`
}

func (k Key) String() string {
	if k.Source != "" {
		return strings.TrimSpace(fmt.Sprintf("%s %s (%s)", k.Type, k.Fingerprint, k.Source))
	}
	return k.Type + " " + k.Fingerprint
}

func (e *HostKeyError) Error() string {
	if len(e.Known) == 0 {
		return fmt.Sprintf("the host key of %s is not known; it offers %s", e.Host, e.Offered)
	}
	known := make([]string, len(e.Known))
	for i, key := range e.Known {
		known[i] = key.String()
	}
	return fmt.Sprintf("the host key of %s has changed, so this may be another machine; it offers %s, but the known key is %s",
		e.Host, e.Offered, strings.Join(known, " or "))
}

// knownKeys is what is on record for one host.
type knownKeys struct {
	store     *HostKeys
	name      string
	principal string   // The name that a certificate must carry.
	allowed   []string // HostKeyAlgorithms.

	ours                         hostRecord
	listed, authorities, revoked []hostLine
	withoutPort                  []hostLine // They vouch for a key, as in ssh, but contradict none.
	unreadable                   error      // As in ssh, a file that cannot be read stops no login.

	spent []string // Key types that did not match an imported pin.
}

// add takes the lines that concern this host.
func (k *knownKeys) add(lines []hostLine) {
	for _, line := range lines {
		switch exact := line.matches(k.name); {
		case !exact && !line.matches(k.principal):
		case line.marker == "revoked":
			k.revoked = append(k.revoked, line)
		case line.marker == "cert-authority":
			k.authorities = append(k.authorities, line)
		case line.marker != "":
		case !exact:
			k.withoutPort = append(k.withoutPort, line)
		case !slices.ContainsFunc(k.listed, func(old hostLine) bool { return sameKey(old.key, line.key) }):
			k.listed = append(k.listed, line)
		}
	}
	if len(k.listed) > 0 {
		k.withoutPort = nil
	}
}

// algorithms puts first what we can verify, or a server with several keys would
// show one that we have never seen and look like an impostor.
func (k *knownKeys) algorithms() []string {
	isCertificate := func(algorithm string) bool { return strings.Contains(algorithm, "-cert-") }
	onRecord := func(lines []hostLine) func(string) bool {
		return func(algorithm string) bool {
			return slices.ContainsFunc(lines, func(line hostLine) bool { return line.key.Type() == keyType(algorithm) })
		}
	}
	isOurs := func(algorithm string) bool { return keyType(algorithm) == k.ours.Type }

	algorithms := k.allowed
	if algorithms == nil {
		algorithms = defaultHostKeyAlgorithms
	}
	// From the weakest preference to the strongest.
	algorithms = preferring(algorithms, func(algorithm string) bool { return !isCertificate(algorithm) })
	algorithms = preferring(algorithms, onRecord(k.withoutPort))
	algorithms = preferring(algorithms, isOurs)
	algorithms = preferring(algorithms, onRecord(k.listed))
	if k.ours.Confirmed {
		algorithms = preferring(algorithms, isOurs)
	}
	if len(k.authorities) > 0 {
		algorithms = preferring(algorithms, isCertificate)
	}
	return slices.DeleteFunc(algorithms, func(algorithm string) bool { return slices.Contains(k.spent, keyType(algorithm)) })
}

// keyType is the type of the plain key behind a host key algorithm.
func keyType(algorithm string) string {
	if strings.HasPrefix(algorithm, "rsa-sha2-") {
		return ssh.KeyAlgoRSA
	}
	plain, _, _ := strings.Cut(algorithm, "-cert-")
	return plain
}

// tryAnotherType reports whether a mismatch may come from the key type alone,
// as an imported pin does not tell its type, and if so rules that type out.
func (k *knownKeys) tryAnotherType(err error) bool {
	mismatch, mismatched := errors.AsType[*HostKeyError](err)
	if !mismatched || k.ours.Fingerprint == "" || k.ours.Type != "" || len(k.listed) > 0 {
		return false
	}
	k.spent = append(k.spent, mismatch.Offered.Type)
	return slices.ContainsFunc(k.algorithms(), func(algorithm string) bool { return slices.Contains(defaultHostKeyAlgorithms, algorithm) })
}

// verify says who vouches for a key. An unknown or changed one is a *HostKeyError.
func (k *knownKeys) verify(offered ssh.PublicKey) (voucher string, err error) {
	key := plainKey(offered)
	certificate, _ := offered.(*ssh.Certificate)
	if line := findLine(k.revoked, key); line != nil {
		return "", fmt.Errorf("host key %s is revoked at %s", describeKey(key), line.source)
	}
	var invalid error
	if certificate != nil {
		if line := findLine(k.revoked, certificate.SignatureKey); line != nil {
			return "", fmt.Errorf("the authority that signed the host certificate is revoked at %s", line.source)
		}
		if line := findLine(k.authorities, certificate.SignatureKey); line != nil {
			if invalid = k.checkCertificate(certificate); invalid == nil {
				return "certified by the authority at " + line.source, nil
			}
		}
	}

	fingerprint := ssh.FingerprintSHA256(key)
	current := slices.DeleteFunc(slices.Concat(k.listed, k.withoutPort), func(line hostLine) bool {
		return slices.Contains(k.ours.Replaced, ssh.FingerprintSHA256(line.key))
	})
	if line := findLine(current, key); line != nil {
		return "known from " + line.source, nil
	}
	// A key that we merely saw first yields to the user's own files.
	oursCounts := k.ours.Fingerprint != "" && (k.ours.Confirmed || len(k.listed) == 0)
	if oursCounts && k.ours.Fingerprint == fingerprint {
		return "known from " + k.store.path, nil
	}
	if invalid != nil {
		return "", fmt.Errorf("the host certificate is not valid (%w)", invalid)
	}

	mismatch := &HostKeyError{Host: k.name, Offered: Key{Type: key.Type(), Fingerprint: fingerprint}}
	if oursCounts {
		mismatch.Known = append(mismatch.Known, Key{k.ours.Type, k.ours.Fingerprint, k.store.path})
	}
	for _, line := range current {
		if line.matches(k.name) {
			mismatch.Known = append(mismatch.Known, Key{line.key.Type(), ssh.FingerprintSHA256(line.key), line.source})
		}
	}
	return "", mismatch
}

func (k *knownKeys) checkCertificate(certificate *ssh.Certificate) error {
	if certificate.CertType != ssh.HostCert {
		return errors.New("it is a user certificate")
	}
	return new(ssh.CertChecker).CheckCert(k.principal, certificate)
}

// recordFirst records a key for a host that has none, or the type of a pin. It
// keeps what another process may have recorded in the meantime.
func (k *knownKeys) recordFirst(key ssh.PublicKey) error {
	fingerprint := ssh.FingerprintSHA256(key)
	return k.store.change(k.name, func(old hostRecord) hostRecord {
		if k.ours = old; old.Fingerprint == "" || old.Fingerprint == fingerprint {
			k.ours.Type, k.ours.Fingerprint = key.Type(), fingerprint
		}
		return k.ours
	})
}

// replace makes the offered key the host's key, in place of the known ones.
func (k *knownKeys) replace(change *HostKeyError) error {
	return k.store.change(k.name, func(old hostRecord) hostRecord {
		k.ours = hostRecord{Type: change.Offered.Type, Fingerprint: change.Offered.Fingerprint, Confirmed: true, Replaced: old.Replaced}
		for _, known := range change.Known {
			k.ours.Replaced = append(k.ours.Replaced, known.Fingerprint)
		}
		k.ours.Replaced = slices.DeleteFunc(k.ours.Replaced, func(replaced string) bool { return replaced == k.ours.Fingerprint })
		return k.ours
	})
}

func findLine(lines []hostLine, key ssh.PublicKey) *hostLine {
	for _, line := range lines {
		if sameKey(plainKey(line.key), key) {
			return &line
		}
	}
	return nil
}
