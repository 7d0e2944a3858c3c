package confine

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed landlock.pl
var landlockSource string

// DSH calls enforcement partial below this version of Landlock.
const fullLandlock = 5

// landlock makes the system calls from the perl that most systems have.
func landlock() candidate {
	program := shell.Library(landlockSource)
	launcher := " -e " + shell.Quote(program) + ` -- "$prctl"`
	return candidate{
		name: "Landlock", kernel: "Linux", program: "perl",
		trial: "check_behind" + launcher + " /dev/null --", question: `"$runner"` + launcher,
		build: func(found findings) *Sandbox {
			sandbox := &Sandbox{
				Name: "Landlock", Enforcement: "partial", Denial: "permission denied", RunnerFailure: "dshremote-landlock: ", RunnerStatus: 125,
			}
			if version, _ := strconv.Atoi(found.answer); version >= fullLandlock {
				sandbox.Enforcement = "full"
			}
			sandbox.Wrap = func(profile Profile, argv []string) ([]string, error) {
				writable := []string{"/dev/null"}
				if profile.Workspace != "" {
					writable = append(writable, "/tmp", profile.Workspace)
				}
				// Landlock cannot take back a part of what it grants. With all of / there is no outside.
				for _, root := range writable {
					if profile.Workspace != "/" && Within(root, profile.Private) {
						return nil, fmt.Errorf("our own folder %s lies in %s, which Landlock would make writable", profile.Private, root)
					}
				}
				// perl would otherwise complain of a locale that is not installed.
				perl := []string{"/usr/bin/env", "PERL_BADLANG=0", found.runner, "-e", program, "--", found.prctl}
				return slices.Concat(perl, writable, []string{"--"}, argv), nil
			}
			return sandbox
		},
	}
}
