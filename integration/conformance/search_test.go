//go:build linux

package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

func TestSearch(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){
		"any name is listed and searched, and none hides another": func(s *site) {
			names := []string{" a b ", "$(touch x)", "%s", "*", "-n", `\n`, "a:1:b", "end\n", "it's", "new\nline/f", "x/ ./y", "\xff\x81"}
			for at, name := range names {
				_, err := s.write(name, fmt.Sprintf("needle %d\n", at), provider.Guard{IfAbsent: true})
				s.must(err)
			}
			s.equal(s.search("--files", "--sort=path", "--null"), strings.Join(names, "\x00")+"\x00")
			for at, name := range names {
				pattern := fmt.Sprintf("--regexp=^needle %d$", at)
				s.equal(s.search("--line-number", "--with-filename", pattern), fmt.Sprintf("%s:1:needle %d\n", name, at))
			}
		},
		"files are ordered by fractions of a second": func(s *site) {
			s.sh("touch -d @100.3 a; touch -d @100.1 b; touch -d @100.2 c")
			s.equal(s.search(provider.GlobArgs("*")...), "b\nc\na\n")
		},
	})
}

// The stand-ins tell their version, and answer any search with it.
func TestOnlyARecentRipgrepIsUsed(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".profile": "PATH=~/bin:$PATH\n"}})
	s.sh("echo needle >f; mkdir ~/bin")
	for _, c := range []struct{ system, own, want string }{
		{"13", "13", "f:1:needle\n"}, {"13", "15", "ripgrep 15.0.0\n"}, {"14", "15", "ripgrep 14.0.0\n"},
	} {
		for file, version := range map[string]string{"/usr/bin/rg": c.system, testhost.Home + "/bin/rg": c.own} {
			s.must(s.host.WriteFile(testhost.Root, file, "#!/bin/sh\necho ripgrep "+version+".0.0\n", 0o755))
		}
		s.open(dshremote.Options{})
		s.equal(s.search("--line-number", "--with-filename", "--regexp=needle"), c.want)
	}
}

func TestSearchGoesOnWithoutARipgrepThatIsLost(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.sh("echo needle >f")
	install := func(script string) {
		s.must(s.host.WriteFile(testhost.Root, "/usr/bin/rg", "#!/bin/sh\n"+script, 0o755))
	}
	search := func() string { return s.search("--line-number", "--with-filename", "--regexp=needle") }
	for _, lose := range []func(){
		func() { s.host.RootSh(t, "rm /usr/bin/rg") },
		func() { install("echo 'rg: libc.so.6: version GLIBC_2.38 not found' >&2; exit 1") },
		func() { install("kill -ILL $$") },
	} {
		// A complaint alone is no reason to give it up.
		const working = `[ "$1" != --version ] || exec echo ripgrep 14.0.0; echo 'rg: a warning' >&2; exit 1`
		install(working)
		s.open(dshremote.Options{})
		s.equal(search(), "rg: a warning\n")
		lose()
		s.equal(search(), "f:1:needle\n")
		// It is not tried again.
		install(working)
		s.equal(search(), "f:1:needle\n")
	}
}

func TestSearchWithoutRipgrep(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Hide: []string{"rg"}})
	s.sh(`git init -q; git config core.fsmonitor 'touch ran'; echo needle >f; yes flood | head -n 2000000 >flood; mkfifo pipe
		mkdir bin; printf '#!/bin/sh\ntouch ran' >bin/grep; chmod +x bin/grep`)

	var stdout bytes.Buffer
	search := s.command("--line-number", "--with-filename", "--regexp=needle|'$(touch ran)`touch ran`")
	search.Stdout, search.Env = &stdout, map[string]string{"PATH": s.dir.Path + "/bin:/usr/bin"}
	_, err := s.Subprocess.Ripgrep(s.ctx(), search)
	s.must(err)
	s.equal(stdout.String(), "f:1:needle\n")
	s.equal(s.sh("ls"), "bin\nf\nflood\npipe\n")

	_, err = s.Subprocess.Ripgrep(s.ctx(), s.command("--multiline", "needle"))
	s.fails(err, provider.NoProgram, "ripgrep 14")

	// A reader that has had enough ends the search.
	enough := errors.New("enough")
	search = s.command("--json", "--regexp=flood")
	search.Stdout = writerFunc(func([]byte) (int, error) { return 0, enough })
	_, err = s.Subprocess.Ripgrep(s.ctx(), search)
	s.equal(errors.Is(err, enough), true)

	// So does cancelling, while it waits for a pipe.
	ctx, cancel := context.WithCancel(s.ctx())
	defer cancel()
	ended := make(chan outcome)
	go func() {
		exit, err := s.Subprocess.Ripgrep(ctx, s.command("--json", "--regexp=x", "--", "pipe"))
		ended <- outcome{Exit: exit, err: err}
	}()
	s.awaitSh(`pgrep -f '[.]/pipe' >/dev/null && echo waiting || true`, "waiting\n")
	cancel()
	result := <-ended
	s.must(result.err)
	s.equal(result.Signal, "SIGTERM")

	s.must(s.Close())
	s.awaitTidy()
}
