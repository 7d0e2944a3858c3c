package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// inlineWrite is the most content that travels inside the commit. Where sh is
// bash, which reads byte by byte, SFTP's extra round trips are cheaper beyond it.
const inlineWrite = 256 << 10

// commitPatience is how long a cancelled save still waits to learn its outcome.
const commitPatience = 30 * time.Second

// What a save may expect to find, besides a version.
const (
	ExpectAbsent  = "absent"
	ExpectAnyFile = "file"
)

// ErrUnknownOutcome means that a commit was sent and never answered.
var ErrUnknownOutcome = errors.New("the connection was lost during the save, so the file holds either " +
	"its old or its new content: read it to find out which")

// Save is a compare-and-swap of a whole file.
type Save struct {
	Path    string // as it was named
	Real    string // where Path must still lead
	Expect  string
	Content *Content
	Trailer string // a script to run afterwards, in the same round trip

	// Journal may be nil. The outcome of a commit that is cut then stays unknown.
	Journal *Journal

	remove bool
}

// Content is what a save writes. Unless Spent, it can be offered again.
type Content struct {
	small  []byte
	stream io.Reader
	Spent  bool

	// Mode, if set, replaces the mode that the file has or would get.
	Mode *fs.FileMode
}

// NewContent reads as much of source as it takes to choose its way to the machine.
func NewContent(source io.Reader) (*Content, error) {
	buffered := bufio.NewReaderSize(source, inlineWrite+1)
	head, err := buffered.Peek(inlineWrite + 1)
	if err == io.EOF { // A wrapped EOF is a cut, not an end.
		return &Content{small: append([]byte{}, head...)}, nil
	}
	return &Content{stream: buffered}, err
}

// Small returns the content if it is held in memory.
func (c *Content) Small() []byte { return c.small }

// Outcome is how a save ended.
type Outcome struct {
	Saved   bool
	State   State // afterwards; with its content if the save was refused
	Failure error // nil if it was refused because the file was not as expected
	Reply   shell.Reply

	Unrecorded bool // the journal's folder is gone or full
}

// Run performs the save. If it returns an error other than ErrUnknownOutcome,
// the file is untouched.
func (s Save) Run(ctx context.Context, bulk Bulk) (Outcome, error) {
	resident, stage := bulk.Resident, s.stagePath()
	step := func(name string, extra ...string) string {
		args := append([]string{s.Path, s.Real, s.Expect, stage}, extra...)
		return strings.TrimSuffix(shell.Command(name, args...), "\n")
	}
	conclude := shell.Command("conclude $?", s.Path, stage, strconv.Itoa(InlineRead))
	publish := func(size int64) string { return s.withMode(stage, step("commit", strconv.FormatInt(size, 10))) }

	if s.remove {
		return s.commit(ctx, resident, stage, step("unchanged")+" && "+s.removal()+"\n", conclude)
	}
	if small := s.Content.small; small != nil {
		write := "section write && {\n" + shell.Print(small) + "} | put_whole " + shell.Quote(stage)
		steps := []string{step("in_position"), step("stage"), write, publish(int64(len(small)))}
		return s.commit(ctx, resident, stage, strings.Join(steps, " && ")+"\n", conclude)
	}

	word := shell.Quote(" " + shell.Quote(stage))
	remember, forget := "uploads=$uploads"+word, "forget_upload "+word+"\n"
	reply, err := resident.Call(ctx, step("unchanged")+" && "+step("stage")+" && "+remember+" || {\n"+conclude+s.Trailer+"}")
	if err == nil && reply.Has("refused") {
		return s.outcome(reply, stage)
	}
	var size int64
	if err == nil {
		s.Content.Spent = true
		size, err = bulk.upload(ctx, stage, s.Content.stream)
	}
	if err != nil {
		return Outcome{}, s.abandon(ctx, resident, stage, forget, err)
	}
	// The upload is done, so the commit must get its turn to tidy up even if we are cancelled.
	return s.commit(context.WithoutCancel(ctx), resident, stage, forget+"sync_upload "+shell.Quote(stage)+" && "+publish(size)+"\n", conclude)
}

// withMode sets the mode before a new file shows, since the content may be
// private. Afterwards it does so again, for a file that was replaced or is read-only.
func (s Save) withMode(stage, commit string) string {
	if s.Content.Mode == nil {
		return commit
	}
	mode := s.Content.Mode.Perm()
	return fmt.Sprintf("{ chmod %o %s 2>/dev/null; %s; } && { chmod %o %s 2>/dev/null || :; }",
		mode|0o600, shell.Quote(stage+"/new"), commit, mode, shell.Quote(s.Real))
}

// stagePath names the staging folder as DSH names its own, so that ignore rules
// written for those cover ours.
func (s Save) stagePath() string {
	dir, name := path.Split(s.Real)
	const longestName = 190
	if len(name) > longestName {
		name = strings.ToValidUTF8(name[:longestName], "")
	}
	return fmt.Sprintf("%s.%s.%d.%s.tmpdir", dir, name, os.Getpid(), uuid.NewString())
}

// patient outlives ctx by commitPatience.
func patient(ctx context.Context) (context.Context, func()) {
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(commitPatience):
			giveUp()
		case <-waiting.Done():
		}
	})
	return waiting, func() { stop(); giveUp() }
}

func (s Save) commit(ctx context.Context, resident shell.Caller, stage, steps, conclude string) (Outcome, error) {
	if err := context.Cause(ctx); err != nil {
		return Outcome{}, err
	}
	waiting, done := patient(ctx)
	defer done()
	record := s.Journal.open()
	if record != nil {
		reply, err := resident.Call(waiting, record.around(steps, conclude, s.Trailer))
		if err != nil {
			return s.recall(waiting, record, stage)
		}
		if s.Journal.reuse(record); !reply.Has("unrecorded") {
			return s.outcome(reply, stage)
		}
	}
	reply, err := resident.Call(waiting, steps+conclude+s.Trailer)
	if err != nil {
		return Outcome{}, ErrUnknownOutcome
	}
	outcome, err := s.outcome(reply, stage)
	outcome.Unrecorded = record != nil
	return outcome, err
}

// abandon removes a failed upload and explains SFTP's bare "Failure" by trying
// one more write with a tool that names the cause.
func (s Save) abandon(ctx context.Context, resident shell.Caller, stage, forget string, cause error) error {
	waiting, done := patient(ctx)
	defer done()
	reply, err := resident.Call(waiting, forget+"section write\n"+
		"head -c 65536 /dev/zero | cat >>"+shell.Quote(stage+"/new")+"\n"+shell.Command("discard", stage))
	if _, vague := errors.AsType[*sftp.StatusError](cause); vague && err == nil && reply.Line("write") != "" {
		return fmt.Errorf("%w, write", ParseErrno(reply.Line("write")))
	}
	if err != nil && s.Journal != nil {
		// The old shell does this too, but not before it learns that its link is gone.
		s.Journal.Later(shell.Command("discard", stage))
	}
	if ctx.Err() == nil && (errors.Is(err, shell.ErrLost) || errors.Is(cause, shell.ErrLost)) {
		return ErrNotSaved
	}
	return cause
}

func (s Save) outcome(reply shell.Reply, stage string) (Outcome, error) {
	state, err := ParseLook(reply)
	if err != nil {
		return Outcome{}, fmt.Errorf("%w (%w)", ErrUnknownOutcome, err)
	}
	outcome := Outcome{Saved: reply.Has("saved"), State: state, Reply: reply}
	for at := 1; at < len(reply); at++ {
		if reply[at].Name == "refused" {
			outcome.Failure = s.failure(reply[at-1], stage, state)
		}
	}
	return outcome, nil
}

// TornError reports a failure in the middle of overwriting a file in place.
type TornError struct {
	Cause *Errno
	Copy  string
}

func (e *TornError) Error() string {
	return fmt.Sprintf("%v; the file may be partly written, and its whole new content is kept in %q", e.Cause, e.Copy)
}

// failure words a failed step as Node words the system call behind it.
func (s Save) failure(step shell.Section, stage string, now State) error {
	errno := ParseErrno(string(step.Data))
	switch step.Name {
	case "check":
		return nil
	case "create":
		if now.Info != nil || now.Dangling {
			return nil
		}
	case "parents":
		if errno.Code == "EEXIST" {
			errno = ErrNotExist // A link to nothing is in the way.
		}
		return fmt.Errorf("%w, mkdir '%s'", errno, path.Dir(s.Real))
	case "stage":
		return fmt.Errorf("%w, mkdir '%s'", errno, stage)
	case "open", "unlink":
		return fmt.Errorf("%w, %s '%s'", errno, step.Name, s.Real)
	case "overwrite":
		return &TornError{errno, stage + "/content"}
	}
	return fmt.Errorf("%w, %s", errno, step.Name)
}
