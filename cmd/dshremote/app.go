package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"charm.land/log/v2"
	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/internal/prompt"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

// commandLease is short, since nothing can take a killed CLI's command over.
const commandLease = time.Minute

// app is what the commands share.
type app struct {
	verbose bool
	logger  *slog.Logger
	options dshremote.Options // may be changed until client is called
	opened  *dshremote.Client
}

func newApp() *app {
	return &app{options: dshremote.Options{Prompter: prompt.New(), Lease: commandLease, ReconnectWait: provider.DefaultReconnectWait}}
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.BoolVar(&a.verbose, "verbose", false, "log connections and logins on stderr")
	flags.DurationVar(&a.options.Lease, "lease", a.options.Lease, "how long a command outlives a lost link")
	flags.DurationVar(&a.options.ReconnectWait, "reconnect-wait", a.options.ReconnectWait, "how long other work waits for a lost link")
}

func (a *app) start() (err error) {
	if a.options.Lease < time.Second || a.options.ReconnectWait < time.Second {
		return errors.New("--lease and --reconnect-wait need at least a second: give a time such as 90s or 2h")
	}
	level := log.InfoLevel
	if a.verbose {
		level = log.DebugLevel
	}
	// Hiding the file keeps the logger from querying the terminal, which can take seconds.
	a.logger = slog.New(log.NewWithOptions(plainWriter{os.Stderr}, log.Options{Level: level}))
	a.options.Logger = a.logger
	a.options.StateDir, err = dshremote.DefaultStateDir()
	return err
}

type plainWriter struct{ file *os.File }

func (w plainWriter) Write(data []byte) (int, error) { return w.file.Write(data) }

func (a *app) client() *dshremote.Client {
	if a.opened == nil {
		a.opened = dshremote.Open(a.options)
	}
	return a.opened
}

func (a *app) stateDir() string             { return a.options.StateDir }
func (a *app) machines() *machines.Registry { return a.client().Machines }
func (a *app) anchors() *anchor.Store       { return a.client().Anchors }

func (a *app) close() {
	if a.opened != nil {
		_ = a.opened.Close()
	}
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// exactly is cobra.ExactArgs with the usage in its complaint.
func exactly(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return usageError(cmd)
		}
		return nil
	}
}

func usageError(cmd *cobra.Command) error {
	return fmt.Errorf("wrong number of arguments; use: %s", cmd.UseLine())
}

// group makes a command that only holds others, and fails on an unknown one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: use, Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown command %q: see `%s --help`", args[0], cmd.CommandPath())
			}
			return cmd.Help()
		},
	}
	parent.AddCommand(commands...)
	return parent
}
