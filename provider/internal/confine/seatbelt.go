package confine

import (
	"slices"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

func seatbelt() candidate {
	return candidate{
		name: "Seatbelt", kernel: "Darwin", program: "sandbox-exec",
		trial: shell.Command("check_behind", seatbeltArgs(Profile{})...),
		build: func(found findings) *Sandbox {
			return &Sandbox{
				Name: "Seatbelt", Enforcement: "full", Denial: "operation not permitted", RunnerFailure: "sandbox-exec: ",
				Wrap: func(profile Profile, argv []string) ([]string, error) {
					return slices.Concat([]string{found.runner}, seatbeltArgs(profile), argv), nil
				},
			}
		},
	}
}

// seatbeltArgs allows what DSH's own profile does. Paths go as parameters, so
// that none is read as a rule. The last rule that matches wins.
func seatbeltArgs(profile Profile) []string {
	rules := `(version 1) (allow default) (deny file-write*) (allow file-write* (literal "/dev/null"))`
	var args []string
	add := func(verdict, name, path string) {
		if path != "" {
			rules += " (" + verdict + ` file-write* (subpath (param "` + name + `")))`
			args = append(args, "-D", name+"="+path)
		}
	}
	if profile.Workspace != "" {
		add("allow", "WORKSPACE", profile.Workspace)
		add("allow", "TMP", "/private/tmp")
		add("allow", "TMPDIR", profile.TempDir)
		add("deny", "PRIVATE", profile.Private)
	}
	return append(args, "-p", rules, "--")
}
