package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/console"
	"github.com/dshremote/dshremote/provider"
)

func shellCommand(a *app) *cobra.Command {
	var mode modeFlag
	cmd := &cobra.Command{
		Use:         "shell TARGET [-- PROGRAM [ARG...]]",
		Short:       "Open your login shell, or a program, on a terminal in a folder",
		Example:     "  dshremote shell box:/srv/app\n  dshremote shell box:/srv/app --mode read-only -- htop",
		Annotations: remoteStatus,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 && cmd.ArgsLenAtDash() != 1 || cmd.ArgsLenAtDash() == 0 {
				return usageError(cmd)
			}
			screen, err := console.Open()
			if err != nil {
				return errors.New("a shell needs a terminal on stdin and stdout: in a script or a pipe, use `dshremote bash` or `dshremote exec`")
			}
			command, err := mode.command(cmd, a, args[0])
			if err != nil {
				return err
			}
			command.Argv = args[1:]
			command.Env = map[string]string{"TERM": cmp.Or(os.Getenv("TERM"), "xterm-256color")}
			return statusOf(attach(cmd.Context(), a.client().Subprocess, command, screen))
		},
	}
	mode.addTo(cmd)
	return cmd
}

// attach hands the person's terminal to a command until that ends.
func attach(ctx context.Context, subprocess *provider.Subprocess, command provider.Command, screen *console.Console) (provider.Exit, error) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	resized := screen.Resized(watching)
	size := func() provider.Size {
		rows, columns := screen.Size()
		return provider.Size{Rows: rows, Columns: columns}
	}
	terminal, err := subprocess.OpenTerminal(ctx, command, size())
	if err != nil {
		return provider.Exit{}, err
	}
	defer terminal.Close()
	defer context.AfterFunc(ctx, terminal.Close)()

	// Only now, since a login may ask questions and Ctrl-C must be able to stop it.
	restore, err := screen.Raw()
	if err != nil {
		return provider.Exit{}, err
	}
	defer restore()
	go func() {
		for range resized {
			_ = terminal.Resize(watching, size()) // Wait tells of a terminal that has ended.
		}
	}()
	// Not waited for: nothing but the process's end frees a read of stdin.
	go func() {
		if _, err := io.Copy(terminal, screen); provider.CodeOf(err) == "" {
			terminal.Close()
		}
	}()
	return terminal.Wait()
}
