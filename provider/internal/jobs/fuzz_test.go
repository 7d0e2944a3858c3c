package jobs

import (
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// Whatever a job's channel says, it counts as ended only with a status that a process can have.
func FuzzRecords(f *testing.F) {
	for _, seed := range []string{
		"", "text#exit 3\n#out 0\n#err 4\n#drained\n#end\n", "#signal 15 TERM\n#out -1\n#err -1\n#lingering\n#drained\n",
		"#refused folder ENOENT\n#drained\n", "#exit 256\n#out x\n#err\n#drained\n", "#signal 9 \x1b[2J\n#drained\n", "#drained\n", "#unclaimed\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, records string) {
		channel := &shell.Shell{Errors: func() (*shell.Sections, error) { return shell.NewSections(strings.NewReader(records), "#"), nil }}
		drain := time.NewTimer(time.Hour)
		defer drain.Stop()
		seen := New(Spec{}, NewFolder(0, 0), nil).follow(channel, drain)
		if !seen.complete || seen.err != nil {
			return
		}
		if result := seen.result; seen.exited.IsZero() || result.Code < 0 || result.Code > 128+255 || strings.ContainsAny(result.Signal, "\x1b \n") {
			t.Fatalf("accepted %+v", seen)
		}
	})
}

func FuzzList(f *testing.F) {
	for _, seed := range []string{"", "#now\n9\n#job\n/f/job-ABCDEFGHIJ#started\n5.1\n#vacant\n#pid\n7\n#command\n/bin/bwrap -x -- sleep 1 ", "#job\njob-#pid\n1#started\n1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		reply, _ := shell.NewSections(strings.NewReader(answer+"#end\n"), "#").Reply()
		for _, job := range ParseList(reply) {
			if job.ID == "" || strings.ContainsRune(job.dir, 0) {
				t.Fatalf("accepted %+v", job)
			}
		}
	})
}
