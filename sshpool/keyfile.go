package sshpool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/dshremote/dshremote/machines"
)

const largestKeyFile = 1 << 20

// keyFile is a private key file.
type keyFile struct {
	path   string
	data   []byte
	public ssh.PublicKey // Nil if neither it nor a .pub beside it tells.
	signer ssh.Signer    // Nil if it is encrypted.
}

// readKeyFile says why a file cannot be used, and the way out. Even then it
// gives the public key if it can, since the agent may hold the private one.
func readKeyFile(path string) (keyFile, error) {
	file := keyFile{path: path}
	file.public, _ = readPublicKey(path + ".pub")
	// A device or a pipe may never end, and /dev/stdin is the service's own connection.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largestKeyFile) {
		return file, errors.New("it is not a key file: check the path")
	}
	data, err := readText(path)
	if err != nil {
		return file, fmt.Errorf("%w: check the path", errors.Unwrap(err))
	}
	file.data = data

	block, _ := pem.Decode(data)
	if block == nil {
		if bytes.HasPrefix(data, []byte("PuTTY-User-Key-File")) {
			return file, errors.New("it is a PuTTY key: convert it with `puttygen KEY.ppk -O private-openssh -o KEY`")
		}
		if file.public, err = readPublicKey(path); err == nil {
			return file, errors.New("it is a public key, and the agent does not hold its private key: name the private file, or load that with ssh-add")
		}
		return file, errors.New("it holds no private key: name a file made by ssh-keygen")
	}

	var header struct {
		Cipher, KDF, KDFOptions string
		Keys                    uint32
		Public                  []byte
		Rest                    []byte `ssh:"rest"`
	}
	if body, isOpenSSH := bytes.CutPrefix(block.Bytes, []byte("openssh-key-v1\x00")); isOpenSSH && ssh.Unmarshal(body, &header) == nil {
		file.public, _ = ssh.ParsePublicKey(header.Public)
	}
	const viaAgent = "load it with ssh-add, or rewrite it with `ssh-keygen -p -Z aes256-ctr -f KEY`"
	switch {
	case file.public != nil && strings.HasPrefix(file.public.Type(), "sk-"):
		return file, errors.New("it is a FIDO security key, which signs only through the agent: load it with ssh-add")
	case block.Type == "ENCRYPTED PRIVATE KEY":
		return file, errors.New("it is in encrypted PKCS#8 format: " + viaAgent)
	case header.Cipher != "" && header.Cipher != "none" && header.Cipher != "aes256-ctr" && header.Cipher != "aes256-cbc":
		return file, fmt.Errorf("it is encrypted with %q: %s", header.Cipher, viaAgent)
	}

	file.signer, err = ssh.ParsePrivateKey(data)
	if err == nil {
		file.public = file.signer.PublicKey()
	} else if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); !encrypted {
		return file, fmt.Errorf("it is damaged or of an unknown kind (%w): check it with `ssh-keygen -y -f KEY`", err)
	}
	return file, nil
}

func readPublicKey(path string) (ssh.PublicKey, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	public, _, _, _, err := ssh.ParseAuthorizedKey(data)
	return public, err
}

// readText drops the byte-order mark that Windows editors add.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// unlockedKeys holds decrypted keys for the life of the pool, as an agent
// would, so that reconnecting and other machines need no second question.
type unlockedKeys struct {
	turn    chan struct{} // Held across the question, and guards signers.
	signers map[[sha256.Size]byte]ssh.Signer
}

func newUnlockedKeys() *unlockedKeys {
	return &unlockedKeys{turn: make(chan struct{}, 1), signers: map[[sha256.Size]byte]ssh.Signer{}}
}

func (l *login) unlock(file keyFile) (ssh.Signer, error) {
	if file.signer != nil {
		return file.signer, nil
	}
	defer l.pause()()
	unlocked := l.pool.unlocked
	select {
	case unlocked.turn <- struct{}{}:
		defer func() { <-unlocked.turn }()
	case <-l.ctx.Done():
		return nil, context.Cause(l.ctx)
	}
	content := sha256.Sum256(file.data)
	if unlocked.signers[content] == nil {
		signer, err := l.decrypt(file)
		if err != nil {
			return nil, err
		}
		unlocked.signers[content] = signer
	}
	return unlocked.signers[content], nil
}

func (l *login) decrypt(file keyFile) (ssh.Signer, error) {
	name := machines.PassphraseFor(file.path)
	if stored := l.recall(name); stored != "" {
		if signer, err := ssh.ParsePrivateKeyWithPassphrase(file.data, []byte(stored)); err == nil {
			return signer, nil
		}
	}
	for try := range l.endpoint.Prompts {
		answer, err := l.askSecret(Question{
			Kind: Passphrase, Text: fmt.Sprintf("Enter passphrase for key '%s': ", file.path),
			Again: try > 0, MayRemember: l.endpoint.Owner != "",
		})
		if err != nil {
			return nil, fmt.Errorf("it needs its passphrase (%w): load it with ssh-add", err)
		}
		if answer.Text == "" { // As in ssh, that moves on to the next key.
			return nil, errors.New("no passphrase was given")
		}
		signer, err := ssh.ParsePrivateKeyWithPassphrase(file.data, []byte(answer.Text))
		if errors.Is(err, x509.IncorrectPasswordError) {
			continue
		}
		if err == nil && answer.Remember {
			l.remember(name, answer.Text)
		}
		return signer, err
	}
	return nil, errors.New("its passphrase was wrong")
}
