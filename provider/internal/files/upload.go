package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// upload stages content that is too large to travel inside its commit, and then commits it.
func (s Save) upload(ctx context.Context, bulk Bulk, stage stage) (Outcome, error) {
	word := shell.Quote(" " + shell.Quote(stage.path))
	remember, forget := "uploads=$uploads"+word, "forget_upload "+word+"\n"
	reply, err := bulk.Resident.Call(ctx, s.aim(stage)+
		"take_position && unchanged && make_stage_folder && in_stage lend_stage && "+remember+" || {\n"+s.conclusion()+"}")
	if err == nil && reply.Has("refused") {
		return s.outcome(reply, stage)
	}
	var size int64
	if err == nil {
		s.Content.Spent = true
		size, err = s.send(ctx, bulk, stage, reply.Line("lender"))
	}
	if err != nil {
		return Outcome{}, s.abandon(ctx, bulk.Resident, stage, forget, err)
	}
	// The upload is done, so the commit must get its turn to tidy up even if we are cancelled.
	return s.commit(context.WithoutCancel(ctx), bulk.Resident, stage, forget+shell.Command("commit_upload", strconv.FormatInt(size, 10)))
}

// send makes the staged file. lender is the pid of a process that holds the stage open, or "".
func (s Save) send(ctx context.Context, bulk Bulk, stage stage, lender string) (size int64, err error) {
	folder := stage.path
	if lender != "" {
		folder = "/proc/" + lender + "/fd/9"
	}
	source, opened := &watchedReader{Reader: s.Content.stream}, false
	err = bulk.withFile(ctx, folder+"/"+stage.name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, func(staged *sftp.File) error {
		opened = true
		size, err = staged.ReadFromWithConcurrency(source, writesInFlight)
		return cmp.Or(source.err, err)
	})
	// An SFTP server may see the shell's files and yet not its processes.
	if !opened && ctx.Err() == nil && !errors.Is(err, shell.ErrLost) {
		return bulk.uploadPieces(ctx, s.aim(stage), source)
	}
	return size, err
}

// abandon removes a failed upload, and explains SFTP's bare "Failure".
func (s Save) abandon(ctx context.Context, resident shell.Caller, stage stage, forget string, cause error) error {
	waiting, done := patient(ctx)
	defer done()
	discard := shell.Command("discard", stage.path)
	reply, err := resident.Call(waiting, forget+s.aim(stage)+"section write; explain_failure\n"+discard)
	if _, vague := errors.AsType[*sftp.StatusError](cause); vague && err == nil && reply.Line("write") != "" {
		return fmt.Errorf("%w, write", ParseErrno(reply.Line("write")))
	}
	if err != nil && s.Journal != nil {
		// The old shell does this too, but not before it learns that its link is gone.
		s.Journal.Later(discard)
	}
	if ctx.Err() == nil && (errors.Is(err, shell.ErrLost) || errors.Is(cause, shell.ErrLost)) {
		return ErrNotSaved
	}
	return cause
}

// watchedReader keeps the failure of a source, because pkg/sftp takes
// io.ErrUnexpectedEOF, which is how a cut stream ends, for a clean end.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	if err != nil && err != io.EOF {
		r.err = fmt.Errorf("the content could not be read to its end: %w", err)
		return count, r.err
	}
	return count, err
}
