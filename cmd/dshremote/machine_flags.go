package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/machines"
)

var errPasswordValue = errors.New("--password takes no value, as the password is asked for at login: leave the value out, and put a DEST before the flag")

// machineFlags are the settings that add, edit and test share.
type machineFlags struct{ given machines.Machine }

func (f *machineFlags) register(command *cobra.Command) {
	flags, m := command.Flags(), &f.given
	flags.StringArrayVarP(&m.Identities, "identity", "i", nil, "offer the private key in `FILE` first; may be repeated")
	flags.BoolVar(&m.Agent, "agent", false, "offer the agent's keys even where ssh_config says IdentitiesOnly")
	flags.BoolVar(&m.Password, "password", false, "try a password before any key; it is asked for at login")
	flags.BoolVar(&m.Remember, "remember", false, "keep accepted passwords and passphrases in the OS keyring")
	flags.BoolVar(&m.Strict, "strict", false, "refuse a host key that is not yet known")
	flags.StringSliceVarP(&m.Jump, "jump", "J", nil, "go through these `HOSTS`, nearest first: machine names or destinations")
	flags.StringVarP(&m.SSHConfig, "ssh-config", "F", "", "read `FILE` in place of your ssh_config")
	flags.StringArrayVarP(&m.Options, "option", "o", nil, "an ssh_config `SETTING`, as for ssh -o; may be repeated")
	flags.StringVar(&m.AutomountRoot, "automount-root", "", "for WSL: look for the Windows drives in `FOLDER`, whatever the distribution reports")
	flags.StringVar(&m.Color, "color", "", "show the machine in `COLOR`: hex or a CSS name")
	command.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.Contains(err.Error(), `for "--password" flag`) { // The rest of it repeats the value.
			return errPasswordValue
		}
		return adviseQuotes(cmd.Flags().Args(), cmd.Root().FlagErrorFunc()(cmd, err))
	})
}

// nameAndDestination takes NAME [DEST].
func nameAndDestination(cmd *cobra.Command, args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return adviseQuotes(args, usageError(cmd))
	}
	// In `edit box --password hunter2` the password would be saved as the host, and sent to a name server.
	if at := slices.Index(os.Args, "--password"); len(args) == 2 && at >= 0 && slices.Index(os.Args[at:], args[1]) == 1 {
		return errPasswordValue
	}
	return nil
}

// apply changes m by the destination, if there is one, and the flags that were given.
func (f *machineFlags) apply(cmd *cobra.Command, m *machines.Machine, destination []string) error {
	var pasted machines.Machine
	for _, text := range destination {
		var err error
		if pasted, err = machines.Parse(text); err != nil {
			return err
		}
		m.Destination = pasted.Destination
	}
	changed := cmd.Flags().Changed
	setList := func(flag string, list *[]string, given, pasted []string) {
		if changed(flag) || len(pasted) > 0 {
			*list = slices.DeleteFunc(slices.Concat(given, pasted), func(item string) bool { return item == "" })
		}
	}
	setList("identity", &m.Identities, f.given.Identities, pasted.Identities)
	setList("jump", &m.Jump, f.given.Jump, pasted.Jump)
	setList("option", &m.Options, f.given.Options, pasted.Options)
	setIf(pasted.SSHConfig != "", &m.SSHConfig, pasted.SSHConfig)
	setIf(changed("ssh-config"), &m.SSHConfig, f.given.SSHConfig)
	setIf(changed("automount-root"), &m.AutomountRoot, f.given.AutomountRoot)
	setIf(changed("color"), &m.Color, f.given.Color)
	setIf(changed("agent"), &m.Agent, f.given.Agent)
	setIf(changed("password"), &m.Password, f.given.Password)
	setIf(changed("remember"), &m.Remember, f.given.Remember)
	setIf(changed("strict"), &m.Strict, f.given.Strict)
	return nil
}

func setIf[T any](condition bool, field *T, value T) {
	if condition {
		*field = value
	}
}
