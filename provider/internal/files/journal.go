package files

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// unknownVersion matches no file, so that the next guarded save asks for a read.
const unknownVersion = "unknown"

// ErrNotSaved means that the link was lost, and that the save has not happened and never will.
var ErrNotSaved = errors.New("the connection was lost during the save, and the file is as it was: save it again")

// Journal lets the saves on one machine learn their outcome after a lost link.
type Journal struct {
	Folder func() string // the private one, or ""

	// Ask runs a script on any link, and waits for one. Later does so in the background.
	Ask   func(ctx context.Context, script string) (shell.Reply, error)
	Later func(script string)

	mu    sync.Mutex
	saves int
	free  []int // Records are reused, since removing one would cost a process.
}

// record is one save's place in the journal.
type record struct {
	slot     int
	file, id string
}

// open returns nil if there is nowhere to keep a record.
func (j *Journal) open() *record {
	if j == nil || j.Folder() == "" {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.saves++
	slot := j.saves
	if last := len(j.free) - 1; last >= 0 {
		slot, j.free = j.free[last], j.free[:last]
	}
	return &record{slot, j.Folder() + "/save." + strconv.Itoa(slot), strconv.Itoa(j.saves)}
}

// reuse is only for the record of a save that was answered. Another may still be written late.
func (j *Journal) reuse(r *record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.free = append(j.free, r.slot)
}

// around keeps the record of a commit's steps, which conclusion reports on.
func (r *record) around(steps, conclusion string) string {
	return "if " + shell.Command("begin_save", r.file, r.id) + "then\n" + steps + shell.Command("note_status", r.file) +
		conclusion + shell.Command("note_version", r.file) + "fi"
}

// recall finds out how a commit ended that was never answered.
func (s Save) recall(ctx context.Context, r *record, stage stage) (Outcome, error) {
	script := shell.Command("recall_save", r.file, r.id, stage.path)
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		reply, err := s.Journal.Ask(ctx, script+Look(s.Real, 0))
		late := time.Since(start) > commitPatience
		switch {
		case err != nil:
			s.Journal.Later(script)
			return Outcome{}, fmt.Errorf("%w (%w)", ErrUnknownOutcome, err)
		case reply.Has("ended 0"), reply.Has("running 0") && late:
			return s.savedAs(reply.Line("ended 0")), nil
		case reply.Has("running 0"), reply.Has("running ") && !late:
			continue
		case reply.Has("kept"):
			return Outcome{}, fmt.Errorf("%w. It may also be partly written; its whole new content is then in %q", ErrUnknownOutcome, stage.kept())
		case reply.Has("forgotten") && s.stillExpected(reply):
			return Outcome{}, ErrNotSaved
		case reply.Has("forgotten"), reply.Has("running "), reply.Has("ended "):
			return Outcome{}, ErrUnknownOutcome
		}
		return Outcome{}, ErrNotSaved
	}
}

// savedAs takes the version from the record, because the file may have been changed again since.
func (s Save) savedAs(version string) Outcome {
	info, err := ParseInfo(version)
	if err != nil {
		info = &Info{Version: unknownVersion, Type: Regular, Size: -1}
	}
	return Outcome{Saved: true, State: State{Real: s.Real, Info: info}}
}

func (s Save) stillExpected(reply shell.Reply) bool {
	state, err := ParseLook(reply)
	return err == nil && state.Err == nil && (state.Version() == s.Expect || state.Info == nil && s.Expect == ExpectAbsent)
}
