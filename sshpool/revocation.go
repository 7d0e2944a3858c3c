package sshpool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/crypto/ssh"
)

// checkRevocationList applies RevokedHostKeys. As in ssh, a list that cannot be
// read refuses every key.
func checkRevocationList(ctx context.Context, path string, offered ssh.PublicKey) error {
	if path == "" {
		return nil
	}
	list, err := readText(path)
	revoked := false
	if bytes.HasPrefix(list, []byte("SSHKRL\n")) {
		revoked, err = queryKRL(ctx, path, offered)
	} else {
		for line := range bytes.Lines(list) {
			key, _, _, _, _ := ssh.ParseAuthorizedKey(line)
			revoked = revoked || sameKey(plainKey(key), plainKey(offered))
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot read RevokedHostKeys %s: %w", path, err)
	case revoked:
		return fmt.Errorf("host key %s is revoked by %s", describeKey(offered), path)
	}
	return nil
}

// queryKRL leaves OpenSSH's binary format to ssh-keygen, which takes only files.
func queryKRL(ctx context.Context, path string, key ssh.PublicKey) (revoked bool, err error) {
	file, err := os.CreateTemp("", "dshremote-*.pub")
	if err != nil {
		return false, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(ssh.MarshalAuthorizedKey(key))
	if err := errors.Join(err, file.Close()); err != nil {
		return false, err
	}
	output, err := exec.CommandContext(ctx, "ssh-keygen", "-Q", "-f", path, file.Name()).Output()
	if bytes.Contains(output, []byte("REVOKED")) {
		return true, nil
	}
	return false, err
}
