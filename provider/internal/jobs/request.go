package jobs

import (
	"crypto/rand"
	_ "embed"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

//go:embed launcher.sh
var launcherSource string

var launcherLibrary = shell.Quote(shell.Library(launcherSource))

// settings sets the variables that SupervisorLibrary needs.
func settings(setsid string) string {
	return "unset setsid launcher; setsid=" + shell.Quote(setsid) + " launcher=" + launcherLibrary + "\n"
}

func (f *Folder) newJobDir() string { return f.Path() + "/job-" + rand.Text() }

func supervision(dir, setsid string) string {
	return settings(setsid) + shell.Command("supervise", dir)
}

// Prime starts a job's supervisor on a shell that waits, which is most of what a short command costs.
func (f *Folder) Prime(s *shell.Shell, setsid string) {
	if f.Path() != "" {
		dir := f.newJobDir()
		s.Prime(dir, supervision(dir, setsid))
	}
}

// launch is the launcher's script that starts the command.
func (s Spec) launch() string {
	return shell.Command("launch", append([]string{s.Dir, s.Program, s.SearchPath, s.Environment}, s.Argv...)...)
}

// request is what the launcher reads.
func (s Spec) request() string {
	if s.Stdin == nil {
		return "exec </dev/null\n" + s.launch()
	}
	return s.launch()
}

// onChannel is what the job's own channel is sent before the command's input.
// Each script is for another reader: the shell, the launcher, and the supervisor at its end.
func (j *Job) onChannel(primed bool) (scripts []string) {
	if !primed {
		scripts = append(scripts, supervision(j.dir, j.spec.Setsid))
	}
	if j.spec.Trailer == "" || j.spec.Stdin != nil {
		return append(scripts, j.spec.request())
	}
	return append(scripts, "true >trailer-follows\n"+j.spec.request(), j.spec.Trailer)
}

// withoutChannel is the script that runs the job on a shell that has SupervisorLibrary and no input.
func (j *Job) withoutChannel() string {
	input := shell.Command("printf %s", shell.OneLine(j.spec.request()))
	if j.spec.Stdin != nil {
		input += shell.Command("feed", j.dir)
	}
	// The outer shell is the job's owner, and so must outlast the TERM that ends the spooling.
	return "trap : HUP TERM\n{\n" + input + "} | {\n" + supervision(j.dir, j.spec.Setsid) + "}\n"
}
