package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/dshremote/dshremote/provider"
)

// As with ssh, our own failure has a status that programs rarely use.
var remoteStatus = map[string]string{failureStatus: "255"}

// modeFlag is the permission mode of a command that can change files.
type modeFlag struct{ mode string }

func (m *modeFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&m.mode, "mode", string(provider.FullAccess), "confine the work: read-only or workspace-write")
	modes := []string{string(provider.ReadOnly), string(provider.WorkspaceWrite), string(provider.FullAccess)}
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
}

// policy allows writes in the workspace that holds place, or else in folder.
func (m *modeFlag) policy(ctx context.Context, a *app, place provider.Place, folder string) (policy provider.Policy, err error) {
	if policy.Mode = provider.Mode(m.mode); policy.Mode == provider.WorkspaceWrite {
		policy.Workspace, err = a.client().WorkspaceOf(ctx, place, folder)
	}
	return policy, err
}

// command prepares a command on our own streams. Like ssh, it leaves alone what the command starts.
func (m *modeFlag) command(cmd *cobra.Command, a *app, target string) (provider.Command, error) {
	// Those who know ssh leave the colon out.
	if _, absent := os.Lstat(target); absent != nil {
		if _, err := a.machines().ByName(target); err == nil {
			return provider.Command{}, fmt.Errorf("there is no local folder %q: for that machine, write %[1]s: or %[1]s:PATH", target)
		}
	}
	dir, err := a.client().Locate(cmd.Context(), target)
	if err != nil {
		return provider.Command{}, err
	}
	policy, err := m.policy(cmd.Context(), a, dir, dir.Path)
	return provider.Command{
		Dir: dir, Policy: policy, Abandon: true,
		Stdin: input(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}, err
}

// input is nil for the null device, since only a command without input outlives a lost link.
func input() io.Reader {
	stdin, stdinErr := os.Stdin.Stat()
	null, nullErr := os.Stat(os.DevNull)
	// To Windows, every pipe and console is the same file as NUL.
	if stdinErr != nil || nullErr == nil && os.SameFile(stdin, null) && stdin.Mode()&os.ModeCharDevice != 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return os.Stdin
}

func execCommand(a *app) *cobra.Command {
	var mode modeFlag
	cmd := &cobra.Command{
		Use:         "exec TARGET -- PROGRAM [ARG...]",
		Short:       "Run a program in a folder, with exactly these arguments",
		Example:     "  dshremote exec box:/srv/app -- git log --oneline -5",
		Annotations: remoteStatus,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 || cmd.ArgsLenAtDash() == 0 {
				return usageError(cmd)
			}
			command, err := mode.command(cmd, a, args[0])
			if err != nil {
				return err
			}
			command.Argv = args[1:]
			return statusOf(a.client().Subprocess.Run(cmd.Context(), command))
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w: put -- before the program, so that its flags are not taken for ours", err)
	})
	mode.addTo(cmd)
	return cmd
}

func bashCommand(a *app) *cobra.Command {
	var mode modeFlag
	var script provider.Script
	cmd := &cobra.Command{
		Use:         "bash TARGET SCRIPT",
		Short:       "Run a bash script in a folder, as the agent's bash tool does",
		Example:     "  dshremote bash box:/srv/app 'make test 2>&1 | tail' --mode workspace-write",
		Annotations: remoteStatus,
		Args:        exactly(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if script.Timeout < 0 {
				return errors.New("the timeout is negative: give one such as 90s, or leave it out")
			}
			if script.Command, err = mode.command(cmd, a, args[0]); err != nil {
				return err
			}
			script.Text = args[1]
			result, err := a.client().Bash.Run(cmd.Context(), script)
			switch {
			case err == nil && result.TimedOut:
				return exitStatus{124, fmt.Errorf("timed out after %v", script.Timeout)}
			case result.Denied:
				return exitStatus{result.Code, fmt.Errorf("file access denied under %s mode", script.Policy.Mode)}
			}
			return statusOf(result.Exit, err)
		},
	}
	mode.addTo(cmd)
	cmd.Flags().DurationVar(&script.Timeout, "timeout", 0, "end the script's whole process tree after this long, and exit 124")
	return cmd
}

// statusOf exits as a shell would after the command.
func statusOf(exit provider.Exit, err error) error {
	if failure, ok := errors.AsType[*provider.Error](err); ok && failure.Code == provider.NoProgram && failure.Errno != "" {
		if failure.Errno == "ENOENT" {
			return exitStatus{127, err}
		}
		return exitStatus{126, err}
	}
	if err == nil && exit.Code != 0 {
		return exitStatus{status: exit.Code}
	}
	return err
}
