package main

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/printable"
)

func workspaceCommand(a *app) *cobra.Command {
	return group("workspace", "Make remote folders available to DSH",
		workspaceAddCommand(a), workspaceListCommand(a), workspaceRemoveCommand(a))
}

func workspaceAddCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "add NAME:PATH",
		Short:   "Check a remote folder and print its anchor, the local folder to start DSH in",
		Example: `  dir=$(dshremote workspace add box:/srv/app) && cd "$dir" && dsh --profile headless "fix the failing test"`,
		Args:    exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := a.client().Locate(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			dir, err := a.client().AddWorkspace(cmd.Context(), folder)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), dir)
			}
			return err
		},
	}
}

func workspaceListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the workspaces and their anchors",
		Example: "  dshremote workspace list --json",
		Args:    exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspaces, err := a.client().Workspaces()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd, workspaces)
			case len(workspaces) == 0:
				cmd.PrintErrln("No workspaces yet. Add one with `dshremote workspace add NAME:PATH`.")
				return nil
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "WORKSPACE\tANCHOR\tSTATE")
			for _, w := range workspaces {
				fmt.Fprintf(table, "%s\t%s\t%s\n", printable.Line(w.Machine+":"+w.Path), printable.Text(w.Anchor), printable.Line(cmp.Or(w.Problem, "ok")))
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func workspaceRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME:PATH",
		Short:   "Remove a workspace's anchor; the machine's files stay",
		Example: "  dshremote workspace remove box:/srv/app",
		Args:    exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.client().RemoveWorkspace(cmd.Context(), args[0])
		},
	}
}
