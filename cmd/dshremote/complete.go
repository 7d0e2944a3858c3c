package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/machines"
)

// completeArguments gives each command the completions that its usage line implies.
// None connects: a key press must not wait for a network or ask for a password.
func completeArguments(a *app, command *cobra.Command) {
	for _, child := range command.Commands() {
		completeArguments(a, child)
	}
	if command.Flags().Lookup("jump") != nil {
		_ = command.RegisterFlagCompletionFunc("jump", completeHop(a))
	}
	words := slices.DeleteFunc(strings.Fields(command.Use)[1:], func(word string) bool { return strings.HasPrefix(word, "[-") })
	if command.ValidArgsFunction != nil || command.HasSubCommands() {
		return
	}
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(words) || a.start() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch strings.Trim(words[len(args)], "[.]") {
		case "NAME":
			return startingWith(typed, machineNames(a, "")), cobra.ShellCompDirectiveNoFileComp
		case "FOLDER":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case "TARGET", "NAME:PATH", "SOURCE", "DESTINATION":
			// The shell offers local files where nothing here matches.
			return startingWith(typed, append(machineNames(a, ":"), workspaceNames(a)...)), cobra.ShellCompDirectiveNoSpace
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeHop completes the last name of a list with commas.
func completeHop(a *app) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		if a.start() == nil {
			for _, name := range machineNames(a, "") {
				lists = append(lists, typed[:strings.LastIndexByte(typed, ',')+1]+name)
			}
		}
		return startingWith(typed, lists), cobra.ShellCompDirectiveNoFileComp
	}
}

func machineNames(a *app, suffix string) (names []string) {
	list, _ := a.machines().List()
	for _, m := range list {
		names = append(names, m.Name+suffix)
	}
	return names
}

func workspaceNames(a *app) (names []string) {
	workspaces, _ := a.client().Workspaces()
	for _, workspace := range workspaces {
		// The shell's script reads lines, with a tab before a description.
		if !strings.ContainsAny(workspace.Path, "\n\t") {
			names = append(names, workspace.Machine+":"+workspace.Path)
		}
	}
	return names
}

func startingWith(typed string, names []string) (matches []string) {
	for _, name := range names {
		if strings.HasPrefix(name, typed) {
			matches = append(matches, name)
		}
	}
	return matches
}

func completeAlias(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	file, _ := cmd.Flags().GetString("ssh-config")
	aliases, _ := machines.Aliases(file)
	return startingWith(typed, aliases), cobra.ShellCompDirectiveNoFileComp
}
