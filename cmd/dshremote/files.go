package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/provider"
)

// onTarget runs a command whose one argument is a TARGET.
func onTarget(a *app, cmd *cobra.Command, run func(*cobra.Command, provider.Target) error) *cobra.Command {
	cmd.Args = exactly(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, err := a.client().Locate(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, provider.Target{Place: place})
	}
	return cmd
}

func readCommand(a *app) *cobra.Command {
	return onTarget(a, &cobra.Command{
		Use:     "read TARGET",
		Short:   "Write a file's bytes to stdout",
		Example: "  dshremote read box:/var/log/app.log > app.log",
	}, func(cmd *cobra.Command, file provider.Target) error {
		return a.client().FS.Read(cmd.Context(), file, cmd.OutOrStdout())
	})
}

func writeCommand(a *app) *cobra.Command {
	var mode modeFlag
	cmd := onTarget(a, &cobra.Command{
		Use:     "write TARGET",
		Short:   "Replace or create a file with stdin, whole or not at all",
		Example: "  dshremote write box:/srv/app/config.json < config.json",
	}, func(cmd *cobra.Command, file provider.Target) error {
		policy, err := mode.policy(cmd.Context(), a, file.Place, path.Dir(file.Path))
		if err == nil {
			_, err = a.client().FS.Write(cmd.Context(), file, interruptible(cmd.Context(), cmd.InOrStdin()), provider.WriteOptions{Policy: policy})
		}
		return err
	})
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if strings.HasSuffix(args[0], "/") {
			return fmt.Errorf("%q names a folder: add the file's name", args[0])
		}
		return nil
	}
	mode.addTo(cmd)
	return cmd
}

// interruptible ends a read that waits for a person or a pipe when ctx does.
func interruptible(ctx context.Context, source io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(writer, source)
		// Ctrl-C also ends the program that feeds us, which looks like the end of the content.
		writer.CloseWithError(cmp.Or(err, context.Cause(ctx)))
	}()
	return reader
}

type listed struct {
	Name string        `json:"name"`
	Type provider.Type `json:"type"`
	Size int64         `json:"size"`
}

func lsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := onTarget(a, &cobra.Command{
		Use:     "ls TARGET",
		Short:   "List a folder, with a slash after each folder's name",
		Example: "  dshremote ls box:/srv/app",
	}, func(cmd *cobra.Command, dir provider.Target) error {
		entries, err := a.client().FS.ListDir(cmd.Context(), dir)
		if err != nil {
			return err
		}
		rows := make([]listed, len(entries))
		for at, entry := range entries {
			if rows[at] = (listed{Name: entry.Name, Type: provider.Other}); entry.Info != nil {
				rows[at].Type, rows[at].Size = entry.Info.Type, entry.Info.Size
			}
		}
		if asJSON {
			return printJSON(cmd, rows)
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		onTerminal := stdoutIsTerminal()
		for _, row := range rows {
			if onTerminal {
				row.Name = printable.Line(row.Name)
			}
			if row.Type == provider.Directory {
				row.Name += "/"
			}
			fmt.Fprintln(out, row.Name)
		}
		return out.Flush()
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with types and sizes")
	return cmd
}

func stdoutIsTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }
