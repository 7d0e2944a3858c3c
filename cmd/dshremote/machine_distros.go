package main

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/internal/wsl"
)

func machineDistrosCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "distros",
		Short:   "List the WSL distributions, each of which can be a DEST; none is started",
		Example: "  dshremote machine distros\n  dshremote machine add ubuntu wsl:Ubuntu",
		Args:    exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			installed, err := wsl.List(cmd.Context())
			switch {
			case err != nil && !errors.Is(err, wsl.ErrNoWSL):
				return err
			case asJSON:
				return printJSON(cmd, append([]wsl.Installed{}, installed...))
			case err != nil:
				return err
			case len(installed) == 0:
				cmd.PrintErrln("No WSL distribution is installed. Get one with `wsl --install`.")
				return nil
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "DESTINATION\tSTATE")
			for _, one := range installed {
				state := "stopped"
				if one.Running {
					state = "running"
				}
				if one.Default {
					state += ", default"
				}
				fmt.Fprintf(table, "wsl:%s\t%s\n", printable.Line(one.Name), state)
			}
			return table.Flush()
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
