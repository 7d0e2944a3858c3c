package main

import (
	"path"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/provider"
)

// As with grep, 1 means that nothing was found.
var searchStatus = map[string]string{failureStatus: "2"}

func grepCommand(a *app) *cobra.Command {
	var include string
	cmd := &cobra.Command{
		Use:         "grep PATTERN TARGET",
		Short:       "Search a folder or a file with ripgrep, and print PATH:LINE:TEXT",
		Example:     "  dshremote grep 'func main' box:/srv/app --include '*.go'",
		Annotations: searchStatus,
		Args:        exactly(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags := []string{"--no-config", "--line-number", "--with-filename", "--regexp=" + args[0]}
			if include != "" {
				flags = append(flags, "--glob="+include)
			}
			return search(cmd, a, args[1], flags)
		},
	}
	cmd.Flags().StringVar(&include, "include", "", "search only files that match this glob")
	return cmd
}

func globCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "glob PATTERN TARGET",
		Short:       "List the files in a folder that match a glob, oldest first",
		Example:     "  dshremote glob '**/*_test.go' box:/srv/app",
		Annotations: searchStatus,
		Args:        exactly(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return search(cmd, a, args[1], provider.GlobArgs(args[0]))
		},
	}
}

func search(cmd *cobra.Command, a *app, target string, flags []string) error {
	place, err := a.client().Locate(cmd.Context(), target)
	if err != nil {
		return err
	}
	command := provider.Command{Dir: place, Argv: flags, Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
	exit, err := a.client().Subprocess.Ripgrep(cmd.Context(), command)
	if provider.CodeOf(err) == provider.NoWorkingFolder {
		// It is a file, or rg will say what is wrong with it.
		command.Dir.Path = path.Dir(place.Path)
		command.Argv = append(command.Argv, "--", path.Base(place.Path))
		exit, err = a.client().Subprocess.Ripgrep(cmd.Context(), command)
	}
	return statusOf(exit, err)
}
