package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/gui"
	"github.com/dshremote/dshremote/internal/service"
	"github.com/dshremote/dshremote/provider"
)

// warmShells covers commands that follow each other at once.
const warmShells = 3

func serveCommand(a *app) *cobra.Command {
	var duplex, web bool
	var readMiB, editMiB uint16
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the DSH plugin on stdin and stdout; the plugin starts this itself",
		Args:  exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Ctrl-C reaches DSH too, which ends us when it has stopped its work.
			signal.Notify(make(chan os.Signal, 1), os.Interrupt)
			ctx, stop := signal.NotifyContext(context.WithoutCancel(cmd.Context()), syscall.SIGTERM, syscall.SIGHUP)
			defer stop()

			a.options.WarmShells = warmShells
			a.options.Limits.ReadBytes, a.options.Limits.EditBytes = int64(readMiB)<<20, int64(editMiB)<<20
			if !cmd.Flags().Changed("lease") {
				a.options.Lease = provider.DefaultLease
			}
			if web {
				a.options.Prompter, a.options.AskAboutHostKeys = nil, true
			}
			questions := gui.NewQuestions(a.options.Prompter)
			a.options.Prompter = questions
			in := os.Stdin
			if duplex {
				in = os.Stdout
			}
			return service.Serve(ctx, a.client(), gui.New(a.client(), a.stateDir(), questions), in, os.Stdout, a.logger)
		},
	}
	cmd.Flags().BoolVar(&duplex, "duplex", false, "read from stdout too, which must be a socket")
	cmd.Flags().BoolVar(&web, "web", false, "ask questions in the browser only, never on the terminal")
	cmd.Flags().DurationVar(&a.options.ConnectTimeout, "connect-timeout", 0, "how long a login may take, where ssh_config sets no ConnectTimeout")
	cmd.Flags().Uint16Var(&readMiB, "read-mib", 0, "the largest file that is read whole")
	cmd.Flags().Uint16Var(&editMiB, "edit-mib", 0, "the largest file that is edited")
	cmd.Flags().IntVar(&a.options.Limits.FolderEntries, "folder-entries", 0, "the most entries of a folder that is listed")
	cmd.Flags().IntVar(&a.options.Limits.ReferencePaths, "reference-paths", 0, "the most paths that @ searches")
	return cmd
}
