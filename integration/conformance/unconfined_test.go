//go:build linux

package conformance

import (
	"bytes"
	"testing"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// CUDA's instructions leave an empty entry in LD_LIBRARY_PATH, which means the
// current folder. A program of ours that looked there would fail on this libc.
func TestOurProgramsLoadNothingFromAWorkspace(t *testing.T) {
	t.Parallel()
	const exports = "export LD_LIBRARY_PATH=/usr/local/cuda/lib64:$LD_LIBRARY_PATH PERL5LIB=/srv/app\n"
	const recentRipgrep = "#!/bin/sh\nif [ \"$1\" = --version ]; then echo ripgrep 14.0.0; else echo f:1:needle; fi\n"
	for name, kind := range map[string]kinds.Kind{
		"set at login":          {Config: testhost.Config{HomeFiles: map[string]string{".profile": exports}}},
		"set for every channel": {Config: testhost.Config{HomeFiles: map[string]string{".bashrc": exports}}},
		"with ripgrep":          {Config: testhost.Config{HomeFiles: map[string]string{".profile": exports}, Programs: map[string]string{"rg": recentRipgrep}}},
		"with perl for setsid": {OneConnection: true, Config: testhost.Config{
			HomeFiles: map[string]string{".bashrc": exports}, Hide: []string{"setsid"}, SSHD: []string{"MaxSessions 1"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := siteOfKind(t, kind)
			s.sh("echo planted >libc.so.6; echo 'die' >POSIX.pm; mkdir clean")
			_, err := s.write("f", "needle\n", provider.Guard{})
			s.must(err)
			entries, err := s.FS.ListDir(s.ctx(), s.file("."))
			s.must(err)
			s.equal(len(entries), 4)
			s.equal(s.search("--line-number", "--with-filename", "--regexp=needle"), "f:1:needle\n")

			// A command still has both.
			command := s.command("printenv", "PERL5LIB")
			command.Dir.Path += "/clean"
			command.Policy = provider.Policy{Mode: provider.ReadOnly}
			s.equal(s.run(command).stdout, "/srv/app\n")
		})
	}
}

func TestWhatTheSystemLacksIsNotTakenFromAWorkspace(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Hide: []string{"timeout", "rg"}, HomeFiles: map[string]string{".bashrc": "PATH=/srv/app/bin:$PATH\n"}})
	s.sh(`mkdir bin; for tool in timeout rg; do printf '#!/bin/sh\necho >/srv/app/ran\n' >bin/$tool; chmod +x bin/$tool; done; echo needle >f`)
	s.equal(s.search("--line-number", "--with-filename", "--regexp=needle"), "f:1:needle\n")
	s.equal(s.sh("ls"), "bin\nf\n")
}

// search returns all that rg, or what stands in for it, prints.
func (s *site) search(args ...string) string {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	command := s.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	_, err := s.Subprocess.Ripgrep(s.ctx(), command)
	s.must(err)
	return stdout.String() + stderr.String()
}
