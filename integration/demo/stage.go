//go:build unix

package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/embedded"
)

//go:embed testdata/shop
var samples embed.FS

const machineName = "demo"

// stage is a sample project on an embedded SSH server, and a DSH that has it as
// a remote workspace. All of it lies in one temporary folder.
type stage struct {
	dsh    *dsh.Install
	server *embedded.Server
	// project is the folder on the machine, and anchor is what DSH opens.
	project, anchor string
	// mode is the strictest of DSH's writing modes that this computer can enforce.
	mode string

	dir string
}

// newStage installs the plugin into one of DSH's profiles. The caller must close the stage.
func newStage(profile string) (*stage, error) {
	dir, err := os.MkdirTemp("", "dshremote-demo-")
	if err != nil {
		return nil, err
	}
	s := &stage{dir: dir, mode: dsh.WorkspaceWrite}
	if exec.Command("bwrap", "--ro-bind", "/", "/", "true").Run() != nil {
		s.mode = dsh.FullAccess
	}
	if err := s.build(profile); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) build(profile string) (err error) {
	desk, home := filepath.Join(s.dir, "desk"), filepath.Join(s.dir, "machine")
	s.project = filepath.Join(home, "shop")
	shop, err := fs.Sub(samples, "testdata/shop")
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(desk, 0o700), os.CopyFS(s.project, shop)); err != nil {
		return err
	}
	if s.dsh, err = dsh.Local(desk); err != nil {
		return err
	}
	// The machine borrows DSH's own node and rg, so that nothing has to be installed.
	folders := strings.ReplaceAll(strings.Join(s.dsh.ProgramFolders(), ":"), "'", `'\''`)
	if err := os.WriteFile(filepath.Join(home, ".profile"), fmt.Appendf(nil, "export PATH='%s':\"$PATH\"\n", folders), 0o644); err != nil {
		return err
	}
	if s.server, err = embedded.Start(home); err != nil {
		return err
	}
	if err := s.dsh.AddPlugin(profile); err != nil {
		return err
	}
	s.anchor, err = s.dsh.AddWorkspace(machineName, "demo@"+s.server.Addr, s.server.IdentityFile, s.project)
	return err
}

func (s *stage) close() {
	if s.server != nil {
		s.server.Close()
	}
	_ = os.RemoveAll(s.dir)
}
