package confine

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed landlock.pl
var landlockSource string

// DSH calls enforcement partial below this version of Landlock.
const fullLandlock = 5

// prctlNumber is the one system call of ours that differs between architectures.
func prctlNumber(architecture string) string {
	switch {
	case architecture == "x86_64":
		return "157"
	case slices.Contains([]string{"aarch64", "riscv64", "loongarch64"}, architecture):
		return "167"
	case strings.HasPrefix(architecture, "ppc"):
		return "171"
	case strings.HasPrefix(architecture, "arm"), strings.HasSuffix(architecture, "86"), architecture == "s390x":
		return "172"
	}
	return "-1" // no call at all, which fails the probe
}

// landlock makes the system calls from the perl that most systems have.
func landlock(architecture string) candidate {
	script := []string{"-e", shell.Library(landlockSource), "--", prctlNumber(architecture)}
	return candidate{
		name: "Landlock", program: "perl",
		trials: []string{trial(slices.Concat(script, []string{"/dev/null", "--"})...), shell.Command(`"$runner"`, script...)},
		build: func(runner string, answers []string) *Sandbox {
			sandbox := &Sandbox{
				Name: "Landlock", Enforcement: "partial", Denial: "permission denied", RunnerFailure: "dshremote-landlock: ", RunnerStatus: 125,
			}
			if version, _ := strconv.Atoi(answers[1]); version >= fullLandlock {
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
				return slices.Concat([]string{"/usr/bin/env", "PERL_BADLANG=0", runner}, script, writable, []string{"--"}, argv), nil
			}
			return sandbox
		},
	}
}
