package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/conntest"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

func machineTestCommand(a *app) *cobra.Command {
	var flags machineFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "test NAME [DEST]",
		Short: "Connect afresh, and report each stage",
		Long: `Connect afresh, and report each stage.

With a DEST or flags it tests what "machine add" or "machine edit" would save with them, and saves nothing.`,
		Example: `  dshremote machine test box
  dshremote machine test lab me@10.0.0.5 --jump gate`,
		Args: nameAndDestination,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.machines().ByName(args[0])
			if _, unknown := errors.AsType[*machines.UnknownNameError](err); unknown && len(args) == 2 {
				m, err = machines.Machine{Name: args[0]}, nil
			}
			if err == nil {
				err = flags.apply(cmd, &m, args[1:])
			}
			if err == nil {
				m, err = m.Normalized()
			}
			if err != nil {
				return err
			}
			progress := cmd.OutOrStdout()
			if asJSON {
				progress = cmd.ErrOrStderr()
			}
			report, err := conntest.Run(cmd.Context(), a.client(), m, func(step conntest.Step) { printStep(progress, step) })
			if asJSON {
				err = errors.Join(err, printJSON(cmd, report))
			}
			return err
		},
	}
	flags.register(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printStep(w io.Writer, step conntest.Step) {
	took, text := "", step.Detail
	if step.Milliseconds > 0 {
		took = fmt.Sprintf("%.1f ms", step.Milliseconds)
	}
	if step.Status == conntest.Failed {
		text = "" // The error follows, with cause and fix.
	} else if step.Fix != "" {
		text += "; " + step.Fix
	}
	if step.Hop != "" {
		text = "[" + step.Hop + "] " + text
	}
	fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%-7s %-11s %10s  %s", step.Status, step.Stage, took, text)))
}

func machineTrustCommand(a *app) *cobra.Command {
	var fingerprint string
	command := &cobra.Command{
		Use:   "trust NAME",
		Short: "Compare and accept a changed or unknown host key",
		Long: `Show each changed or unknown host key of a machine and its jump hosts, and accept it if you confirm.

On the machine itself, "ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub" prints the fingerprint to compare with.`,
		Example: "  dshremote machine trust box",
		Args:    exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.machines().ByName(args[0])
			if err != nil {
				return err
			}
			return a.client().Pool.Trust(cmd.Context(), m, strings.TrimSpace(fingerprint), func(event sshpool.Event) {
				if event.Stage == sshpool.StageHostKey || event.Stage == "" {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", cmp.Or(event.Hop, m.Name), event.Detail)
				}
			})
		},
	}
	command.Flags().StringVar(&fingerprint, "fingerprint", "", "accept the key with this `SHA256:...` fingerprint, and no other, without asking")
	return command
}
