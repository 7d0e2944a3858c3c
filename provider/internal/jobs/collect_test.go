package jobs

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// scripted is a machine that gives these answers in turn, and then is gone for good.
type scripted []string

func (s *scripted) Reach(context.Context) (shell.Caller, error) { return s, nil }
func (s *scripted) Await(context.Context) (shell.Caller, error) { return s, nil }

func (s *scripted) Call(context.Context, string) (shell.Reply, error) {
	if len(*s) == 0 {
		return nil, FinalError{errors.New("asked too often")}
	}
	answer := (*s)[0]
	*s = (*s)[1:]
	return shell.NewSections(strings.NewReader(answer+"#end\n"), "#").Reply()
}

func TestAFreeClaimProvesNothingOnceItMayHaveBeenRemoved(t *testing.T) {
	const unclaimed = "#unclaimed\n"
	for name, c := range map[string]struct {
		streamed, folderNow string
		answers             scripted
		want                error
	}{
		"no sign of a start":      {"", "/f", scripted{unclaimed}, ErrNotStarted},
		"it has printed":          {"text", "/f", scripted{unclaimed}, ErrUnknownOutcome},
		"it was seen to run":      {"", "/f", scripted{"#started\n#supervised\n#whole\n", unclaimed}, ErrUnknownOutcome},
		"it was about to start":   {"", "/f", scripted{"#supervised\n#whole\n", unclaimed}, ErrNotStarted},
		"its folder was given up": {"", "/other", scripted{unclaimed}, ErrUnknownOutcome},
	} {
		folder := &Folder{path: "/f"}
		job := New(Spec{}, folder, &c.answers)
		_, _ = job.stdout.Write([]byte(c.streamed))
		folder.path = c.folderNow
		if _, err := job.collect(streamed{}, false); !errors.Is(err, c.want) || len(c.answers) > 0 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOutputThatIsMissingOnTheMachineIsNotAskedForWithoutEnd(t *testing.T) {
	var answers scripted
	for range 100 {
		answers = append(answers, "#drained\n#status\nexit 0\n#more\n#out\n#err\n#whole\n")
	}
	if _, err := New(Spec{}, &Folder{path: "/f"}, &answers).collect(streamed{}, false); !errors.Is(err, errNoRecord) {
		t.Errorf("got %v", err)
	}
}
