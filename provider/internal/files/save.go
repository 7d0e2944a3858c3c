package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"time"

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
	Trailer string // a Snapshot to take afterwards, in the same round trip

	// Unfenced says that the caller may write anywhere, so that a link leads it nowhere new.
	Unfenced bool

	// Journal may be nil. The outcome of a commit that is cut then stays unknown.
	Journal *Journal

	remove bool
}

// Removal is the save that leaves no file in place of that version.
func Removal(version string) Save {
	return Save{Expect: version, Content: &Content{}, remove: true}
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
	stage := s.newStage()
	if s.remove {
		return s.commit(ctx, bulk.Resident, stage, "take_position && unchanged && remove_target\n")
	}
	small := s.Content.small
	if small == nil {
		return s.upload(ctx, bulk, stage)
	}
	steps := "take_position && "
	if stage.private {
		steps += "make_stage_folder && "
	}
	steps += "create_staged && step=write && {\n" + shell.Print(small) + "} | put_whole && " + shell.Command("commit", strconv.Itoa(len(small)))
	return s.commit(ctx, bulk.Resident, stage, steps)
}

// aim is the script that tells the other functions of save.sh what they work on.
func (s Save) aim(stage stage) string {
	mode := ""
	if s.Content.Mode != nil {
		mode = fmt.Sprintf("%03o", s.Content.Mode.Perm())
	}
	return shell.Command("aim", s.Path, s.Real, s.Expect, "./"+stage.name(), "./"+stage.file(), mode, strconv.FormatBool(s.Unfenced))
}

// conclusion follows the steps of a save, and reports on their status.
func (s Save) conclusion() string {
	return shell.Command("conclude_save $?", strconv.Itoa(InlineRead)) + Finish(s.Trailer)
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

func (s Save) commit(ctx context.Context, resident shell.Caller, stage stage, steps string) (Outcome, error) {
	if err := context.Cause(ctx); err != nil {
		return Outcome{}, err
	}
	waiting, done := patient(ctx)
	defer done()
	steps = s.aim(stage) + steps
	record := s.Journal.open()
	if record != nil {
		reply, err := resident.Call(waiting, record.around(steps, s.conclusion()))
		if err != nil {
			return s.recall(waiting, record, stage)
		}
		if s.Journal.reuse(record); !reply.Has("unrecorded") {
			return s.outcome(reply, stage)
		}
	}
	reply, err := resident.Call(waiting, steps+s.conclusion())
	if err != nil {
		return Outcome{}, ErrUnknownOutcome
	}
	outcome, err := s.outcome(reply, stage)
	outcome.Unrecorded = record != nil
	return outcome, err
}

func (s Save) outcome(reply shell.Reply, stage stage) (Outcome, error) {
	state, err := ParseLook(reply)
	if err != nil {
		return Outcome{}, fmt.Errorf("%w (%w)", ErrUnknownOutcome, err)
	}
	outcome := Outcome{Saved: reply.Has("saved"), State: state, Reply: reply}
	for at := 1; at < len(reply); at++ {
		if reply[at].Name == "refused" {
			outcome.Failure = s.failure(string(reply[at].Data), ParseErrno(string(reply[at-1].Data)), stage, state)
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
func (s Save) failure(step string, errno *Errno, stage stage, now State) error {
	switch step {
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
		return fmt.Errorf("%w, mkdir '%s'", errno, stage.path)
	case "hold":
		return fmt.Errorf("%w, open '%s': it has hard links or another owner, so it is overwritten in place, "+
			"and for that it must be readable too, except with full access", ErrPermission, s.Real)
	case "open", "unlink":
		return fmt.Errorf("%w, %s '%s'", errno, step, s.Real)
	case "overwrite":
		return &TornError{errno, stage.kept()}
	}
	return fmt.Errorf("%w, %.20s", errno, step)
}
