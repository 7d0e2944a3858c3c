package confine

import (
	"slices"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// Root would otherwise keep the power to mount the file system writable again.
// It keeps what ordinary work on other accounts' files and processes needs.
var rootCapabilities = []string{
	"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_FSETID", "CAP_KILL",
	"CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID",
}

func bubblewrap() candidate {
	check := func(profile Profile) string {
		return `if [ "$account" = 0 ]; then ` + shell.Command("check_behind", bubblewrapArgs(profile, true)...) +
			"else " + shell.Command("check_behind", bubblewrapArgs(profile, false)...) + "fi"
	}
	return candidate{
		name: "bubblewrap", kernel: "Linux", program: "bwrap",
		trial: check(Profile{}), question: check(Profile{SharePIDs: true}),
		build: func(found findings) *Sandbox {
			return &Sandbox{
				Name: "bubblewrap", Enforcement: "full", Denial: "read-only file system", RunnerFailure: "bwrap: ",
				Wrap: func(profile Profile, argv []string) ([]string, error) {
					profile.SharePIDs = profile.SharePIDs && found.answer == "confined"
					return slices.Concat([]string{found.runner}, bubblewrapArgs(profile, found.root), argv), nil
				},
			}
		},
	}
}

// bubblewrapArgs is DSH's own profile.
func bubblewrapArgs(profile Profile, root bool) []string {
	var args []string
	if root {
		args = append(args, "--cap-drop", "ALL")
		for _, capability := range rootCapabilities {
			args = append(args, "--cap-add", capability)
		}
	}
	args = append(args, "--ro-bind", "/", "/")
	// Binding all of / would hide the mounts that follow, so it goes first.
	if profile.Workspace == "/" {
		args = append(args, "--bind", "/", "/")
	}
	args = append(args, "--dev", "/dev", "--proc", "/proc", "--die-with-parent")
	if !profile.SharePIDs {
		args = append(args, "--unshare-pid")
	}
	if profile.Workspace != "" && profile.Workspace != "/" {
		args = append(args, "--tmpfs", "/tmp", "--bind", profile.Workspace, profile.Workspace)
	}
	if Within(profile.Workspace, profile.Private) {
		args = append(args, "--ro-bind", profile.Private, profile.Private)
	}
	if profile.hidden != "" {
		args = append(args, "--tmpfs", profile.hidden, "--remount-ro", profile.hidden)
	}
	return append(args, "--")
}
