package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dshremote": main})
}

// TestStories runs the stories that need no machine. Those that do are in integration/.
func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("DSH_HOME", filepath.Join(env.WorkDir, "dsh"))
			// The race detector would otherwise sleep for a second at every exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

func TestEveryCommandShowsAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		for _, child := range command.Commands() {
			visit(child)
		}
		obvious := command.HasSubCommands() || command.Name() == "serve" || command.Name() == "version"
		if !obvious && !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("`%s --help` shows no example", command.CommandPath())
		}
	}
	visit(rootCommand(newApp()))
}
