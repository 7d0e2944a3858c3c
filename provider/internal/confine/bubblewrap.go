package confine

import "slices"

// Root would otherwise keep the power to mount the file system writable again.
// It keeps what ordinary work on other accounts' files and processes needs.
var rootCapabilities = []string{
	"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_FSETID", "CAP_KILL",
	"CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID",
}

func bubblewrap(root bool) candidate {
	return candidate{
		name: "bubblewrap", program: "bwrap",
		trials: []string{trial(bubblewrapArgs(Profile{}, root)...), trial(bubblewrapArgs(Profile{SharePIDs: true}, root)...)},
		build: func(runner string, answers []string) *Sandbox {
			return &Sandbox{
				Name: "bubblewrap", Enforcement: "full", Denial: "read-only file system", RunnerFailure: "bwrap: ",
				Wrap: func(profile Profile, argv []string) ([]string, error) {
					profile.SharePIDs = profile.SharePIDs && answers[1] == "confined"
					return slices.Concat([]string{runner}, bubblewrapArgs(profile, root), argv), nil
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
