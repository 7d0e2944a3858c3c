package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/importer"
	"github.com/dshremote/dshremote/machines"
)

func importCommand(a *app) *cobra.Command {
	var options importer.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "import [FOLDER]",
		Short: "Bring over machines, host keys and workspaces from dsh-remote-development",
		Long: `Bring over machines, pinned host keys and workspaces from the dsh-remote-development plugin.

None of its files changes, and its DSH sessions keep working. Each workspace's folder gains
an AGENTS.md, which warns the model if no plugin is loaded.

FOLDER is its anchorRoot setting, by default $DSH_HOME/remote-workspaces. Importing again adds
only what is missing.`,
		Example: "  dshremote import --remember",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.StateDir, options.Root = a.stateDir(), importer.DefaultRoot(a.stateDir())
			if len(args) == 1 {
				if options.Root, err = machines.LocalPath(args[0]); err != nil {
					return err
				}
			}
			items, err := importer.Run(options)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd, items)
			} else {
				err = printImported(cmd, items)
			}
			if slices.ContainsFunc(items, func(item importer.Item) bool { return item.Outcome == importer.Failed }) {
				return errors.New("some items failed and the rest are in place: mend those and import again, or add them by hand")
			}
			return err
		},
	}
	command.Flags().BoolVar(&options.Remember, "remember", false, "copy its passwords and passphrases into the OS keyring")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printImported(cmd *cobra.Command, items []importer.Item) error {
	if len(items) == 0 {
		cmd.PrintErrln("That plugin has no machines.")
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, item := range items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", item.Outcome, item.Kind, item.Name, item.Detail)
	}
	return table.Flush()
}
