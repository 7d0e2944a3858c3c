package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
)

func machineCommand(a *app) *cobra.Command {
	return group("machine", "Add, test and remove machines",
		machineAddCommand(a), machineListCommand(a), machineEditCommand(a), machineRemoveCommand(a),
		machineTestCommand(a), machineTrustCommand(a), machineAliasesCommand(), machineDistrosCommand(),
	)
}

func machineAddCommand(a *app) *cobra.Command {
	var flags machineFlags
	command := &cobra.Command{
		Use:   "add NAME DEST",
		Short: "Record a machine, without connecting",
		Long: `Record a machine, without connecting.

DEST is [user@]host[:port], an ssh_config alias, an ssh:// URL, a whole ssh command line in quotes,
or wsl:[user@]distribution.`,
		Example: `  dshremote machine add box me@host:22 --identity ~/.ssh/id_ed25519
  dshremote machine add gpu gpu
  dshremote machine add ubuntu wsl:Ubuntu
  dshremote machine add lab 'ssh -p 2222 -J gate me@10.0.0.5'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 3 && cmd.Flags().Changed("password") {
				return errPasswordValue
			}
			return adviseQuotes(args, exactly(2)(cmd, args))
		},
		ValidArgsFunction: completeAlias,
		RunE: func(cmd *cobra.Command, args []string) error {
			m := machines.Machine{Name: args[0]}
			if err := flags.apply(cmd, &m, args[1:]); err != nil {
				return err
			}
			m, err := a.machines().Add(m)
			if err != nil {
				return err
			}
			cmd.PrintErrf("Added %s (%s). Check it with `dshremote machine test %[1]s`.\n", m.Name, m.Destination)
			warnOfSlips(a, m)
			reportResumed(cmd, a, m)
			return nil
		},
	}
	flags.register(command)
	return command
}

// reportResumed tells what became of the workspaces that m's destination had.
func reportResumed(cmd *cobra.Command, a *app, m machines.Machine) {
	anchors, _ := a.anchors().List() // The machine is added all the same, and `workspace list` tells what is wrong.
	for _, workspace := range anchors {
		path := printable.Line(workspace.Place.Path)
		_, err := a.machines().ByID(workspace.Place.Machine)
		if workspace.Place.Machine == m.ID {
			cmd.PrintErrf("Resumed the workspace %s:%s.\n", m.Name, path)
		} else if gone, ok := errors.AsType[*machines.NotConfiguredError](err); ok && gone.Removed != nil && gone.Removed.SameDestination(m) {
			cmd.PrintErrf("The workspace %s was reached another way, so it stays stranded: %v.\n", path, gone)
		}
	}
}

// adviseQuotes explains the usage error that a bare pasted ssh command causes.
func adviseQuotes(args []string, err error) error {
	if err != nil && len(args) > 1 && args[1] == "ssh" {
		return errors.New("put the ssh command line in quotes: dshremote machine add NAME 'ssh -p 2222 me@host'")
	}
	return err
}

func machineEditCommand(a *app) *cobra.Command {
	var flags machineFlags
	var newName string
	command := &cobra.Command{
		Use:   "edit NAME [DEST]",
		Short: "Change a machine; its workspaces stay",
		Long: `Change a machine; its workspaces stay, and a running DSH follows at its next call.

Only what you name changes. Clear a setting with an empty value (--jump '') or with =false (--strict=false).`,
		Example: `  dshremote machine edit box me@newhost --jump gate
  dshremote machine edit box --name build`,
		Args: nameAndDestination,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && cmd.Flags().NFlag() == 0 {
				return errors.New("nothing to change: give a new DEST or a flag; see `dshremote machine edit --help`")
			}
			m, err := a.machines().Edit(args[0], func(m *machines.Machine) error {
				m.Name = cmp.Or(newName, m.Name)
				return flags.apply(cmd, m, args[1:])
			})
			if err != nil {
				return err
			}
			cmd.PrintErrf("Changed %s (%s).\n", m.Name, m.Destination)
			warnOfSlips(a, m)
			if cmd.Flags().Changed("remember") && !m.Remember {
				return machines.OpenSecrets(a.stateDir()).ForgetAll(m.ID)
			}
			return nil
		},
	}
	flags.register(command)
	command.Flags().StringVar(&newName, "name", "", "rename the machine to `NAME`")
	return command
}

// warnOfSlips does not refuse them: a key may be issued or mounted later, and
// some bastions take user:target.
func warnOfSlips(a *app, m machines.Machine) {
	if destination, _ := machines.ParseDestination(m.Destination); strings.Contains(destination.User, ":") {
		a.logger.Warn("the text after the colon is stored and sent as part of the user name; if that is a password, take it out with `dshremote machine edit`")
	}
	for _, path := range append(m.Identities, m.SSHConfig) {
		if _, err := os.Stat(path); err != nil && filepath.IsAbs(path) {
			a.logger.Warn("this file does not exist yet", "path", path)
		}
	}
}

func machineRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a machine and its secrets; nothing on it is touched",
		Example: "  dshremote machine remove box",
		Args:    exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.machines().Remove(args[0])
			if err != nil {
				return err
			}
			cmd.PrintErrf("Removed %s.\n", m.Name)
			anchors, err := a.anchors().List()
			stranded := ""
			for _, workspace := range anchors {
				if workspace.Place.Machine == m.ID {
					stranded += "  " + printable.Line(workspace.Place.Path) + "\n"
				}
			}
			if stranded != "" {
				cmd.PrintErrf("These workspaces are stranded:\n%sTo resume them, run `%s`.\n", stranded, m.AddCommand())
			}
			return errors.Join(err, machines.OpenSecrets(a.stateDir()).ForgetAll(m.ID))
		},
	}
}

func machineListCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the machines",
		Example: "  dshremote machine list --json",
		Args:    exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := a.machines().List()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd, list)
			case len(list) == 0:
				cmd.PrintErrln("No machines yet. Add one with `dshremote machine add NAME DEST`; `dshremote machine aliases` lists those of your ssh_config.")
				return nil
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tDESTINATION\tTHROUGH\tCOLOR")
			for _, m := range list {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", m.Name, m.Destination, cmp.Or(strings.Join(m.Jump, ","), "-"), cmp.Or(m.Color, "-"))
			}
			return table.Flush()
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func machineAliasesCommand() *cobra.Command {
	var asJSON bool
	var file string
	command := &cobra.Command{
		Use:     "aliases",
		Short:   "List the hosts of your ssh_config, each of which can be a DEST",
		Example: "  dshremote machine aliases --ssh-config ~/work/ssh_config",
		Args:    exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			aliases, err := machines.Aliases(file)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, append([]string{}, aliases...))
			}
			for _, alias := range aliases {
				fmt.Fprintln(cmd.OutOrStdout(), alias)
			}
			return nil
		},
	}
	command.Flags().StringVar(&file, "ssh-config", "", "read `FILE` in place of ~/.ssh/config")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
