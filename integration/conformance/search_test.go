//go:build linux

package conformance

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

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
