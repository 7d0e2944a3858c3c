// Command dshremote works with files and commands on SSH machines, and serves
// them to DeepSeek Harness.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/internal/printable"
)

// failureStatus is the annotation that gives a command's status for our own failures, if not 1.
const failureStatus = "failure-status"

// exitStatus ends the process with a status, after printing cause if there is one.
type exitStatus struct {
	status int
	cause  error
}

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", e.status) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal ends remote work in order; a second ends us at once.
	context.AfterFunc(ctx, stop)
	// A closed stdout must fail the write, so that we get to stop the remote command.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := newApp()
	defer a.close()
	command, err := rootCommand(a).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}

	exit := exitStatus{1, err}
	switch {
	case errors.As(err, &exit):
	case errors.Is(err, syscall.EPIPE):
		exit = exitStatus{status: 128 + int(syscall.SIGPIPE)}
	default:
		_, _ = fmt.Sscan(command.Annotations[failureStatus], &exit.status)
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "dshremote:", printable.Text(exit.cause.Error()))
	}
	return exit.status
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "dshremote",
		Short: "Work on SSH machines and WSL distributions from DeepSeek Harness, with nothing installed there",
		Long: `Work on SSH machines and WSL distributions from DeepSeek Harness, with nothing installed there.

A TARGET is NAME:PATH, or a local path, which goes to a machine if it lies in a workspace's anchor.`,
		Example: `  dshremote machine add box me@host:22 --identity ~/.ssh/id_ed25519
  dir=$(dshremote workspace add box:/srv/app) && cd "$dir" && dsh --profile headless "fix the failing test"`,
		Version:           dshremote.Version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.start() },
	}
	a.addFlags(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		machineCommand(a), workspaceCommand(a), importCommand(a),
		execCommand(a), bashCommand(a), shellCommand(a),
		readCommand(a), writeCommand(a), lsCommand(a), grepCommand(a), globCommand(a),
		cpCommand(a), forwardCommand(a), jobsCommand(a),
		serveCommand(a), versionCommand(),
	)
	completeArguments(a, root)
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  exactly(0),
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "dshremote", dshremote.Version())
		},
	}
}
