package sshpool

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// runKnownHostsCommand adds what the command prints to the known keys. As in
// ssh, it runs with no key to choose key types and again with the offered key,
// and its failure ends the login.
func (l *login) runKnownHostsCommand(offered ssh.PublicKey) error {
	if len(l.endpoint.KnownHostsCommand) == 0 {
		return nil
	}
	reason, keyType, fingerprint, encoded := "ORDER", "NONE", "NONE", "NONE"
	if offered != nil {
		reason, keyType, fingerprint = "HOSTNAME", offered.Type(), ssh.FingerprintSHA256(plainKey(offered))
		encoded = base64.StdEncoding.EncodeToString(offered.Marshal())
	}
	tokens := strings.NewReplacer("%%", "%", "%H", l.known.name, "%I", reason, "%t", keyType, "%f", fingerprint, "%K", encoded)
	var words []string
	for _, word := range l.endpoint.KnownHostsCommand {
		words = append(words, tokens.Replace(word))
	}

	defer l.pause()()
	ctx, cancel := context.WithTimeout(l.ctx, l.timeout())
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stderr, command.WaitDelay = &stderr, 2*time.Second // Any less cuts the output short on a busy computer.
	output, err := command.Output()
	if ctx.Err() != nil {
		err = fmt.Errorf("%w within %v", errTimeout, l.timeout())
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("KnownHostsCommand %s failed (%w): check it in ssh_config. %.500s", words[0], err, &stderr)
	}
	l.known.add(parseKnownHosts(output, "KnownHostsCommand"))
	return nil
}
