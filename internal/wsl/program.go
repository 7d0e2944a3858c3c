// Package wsl is the transport to WSL distributions: wsl.exe starts sh in them.
// It owns every wsl.exe that it starts, and so decides how long a distribution stays up.
package wsl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/dshremote/dshremote/internal/printable"
)

// ErrNoWSL means that this computer has no wsl.exe.
var ErrNoWSL = errors.New("wsl.exe is not on PATH: run dshremote on Windows with WSL installed, or in a distribution whose PATH has the Windows folders")

var errNoDistro = errors.New("this Windows account has no WSL distribution: get one with `wsl --install`")

// patience covers the boot of the virtual machine and of systemd.
const patience = time.Minute

var errSilent = fmt.Errorf("wsl.exe did not answer within %v: run `wsl --shutdown`, and try again", patience)

func command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	program, err := exec.LookPath("wsl.exe")
	if err != nil {
		return nil, ErrNoWSL
	}
	if !anyRegistered() {
		return nil, errNoDistro
	}
	cmd := exec.CommandContext(ctx, program, args...)
	// WSLENV names the variables that cross over. The user's own might name a credential.
	// Ours only carries the two settings out to wsl.exe when we run in a distribution.
	cmd.Env = append(os.Environ(), "WSL_UTF8=1", "WSL_DISABLE_WARNINGS=1", "WSLENV=WSL_UTF8/w:WSL_DISABLE_WARNINGS/w")
	cmd.SysProcAttr = detached()
	cmd.WaitDelay = time.Second
	return cmd, nil
}

// decode reads wsl.exe's own text, which is UTF-16 in versions that do not know WSL_UTF8.
// Its lines end in CR LF, so even Chinese has a NUL then.
func decode(text []byte) string {
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(text) // It replaces what is wrong.
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r", "")
}

// failure explains what wsl.exe printed in place of starting our shell. The
// sentence is in the user's language, and only the code after it is stable.
func failure(said []byte, exit error) error {
	text := strings.TrimSpace(decode(said))
	advice := "check that `wsl -d NAME` opens a shell, with the machine's user if it has one"
	switch {
	case text == "":
		return fmt.Errorf("wsl.exe ended without a word (%w): %s", exit, advice)
	case strings.Contains(text, "WSL_E_DISTRO_NOT_FOUND"):
		advice = "`dshremote machine distros` lists the installed ones"
	case strings.Contains(text, "WSL_E_USER_NOT_FOUND"):
		advice = "name an existing user with `dshremote machine edit NAME wsl:USER@DISTRO`"
	}
	return quoted(text, advice)
}

func quoted(said, advice string) error {
	return fmt.Errorf(`wsl.exe said "%.400s": %s`, printable.Line(strings.Join(strings.Fields(said), " ")), advice)
}
