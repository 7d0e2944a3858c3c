package jobs

import (
	"context"
	"io"
	"strconv"
	"time"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

const inputPiece = 128 << 10

// startOnResident starts the job and then runs collect. The start is sent once:
// if no answer comes, the job's claim tells whether it ran.
func (j *Job) startOnResident(collect string) (shell.Reply, error) {
	supervisor := shell.Common + SupervisorLibrary + "section() { :; }\n" + j.withoutChannel()
	start := shell.Command("start_job", j.dir, j.spec.Setsid, shell.NewTag(), supervisor)
	ctx, done := j.untilStopped()
	defer done()
	resident, err := j.machine.Reach(ctx)
	if err != nil {
		return nil, ErrNotStarted
	}
	reply, err := resident.Call(context.Background(), start+collect)
	if err != nil {
		reply, err = j.ask(collect)
	}
	if err == nil && j.spec.Stdin != nil && !reply.Has("unclaimed") {
		// Not waited for: it may be blocked on the caller's reader, which only the caller can free.
		go j.giveInput()
	}
	return reply, err
}

// giveInput hands the command's input over in numbered pieces, the last one empty.
func (j *Job) giveInput() {
	buffer := make([]byte, inputPiece)
	for index := 0; ; index++ {
		count, err := io.ReadAtLeast(j.spec.Stdin, buffer, 1)
		if err != nil && err != io.EOF || !j.givePiece(index, buffer[:count]) {
			j.stopForLostInput()
			return
		}
		select {
		case j.fed <- struct{}{}:
		default:
		}
		if count == 0 {
			return
		}
	}
}

// givePiece reports false if the command wanted the piece and cannot have it.
func (j *Job) givePiece(index int, data []byte) bool {
	script := "{\n" + shell.Print(data) + "} 2>/dev/null | " + shell.Command("give_input", j.dir, strconv.Itoa(index))
	for j.running.Err() == nil {
		reply, err := j.ask(script)
		if err != nil || !reply.Has("full") && !reply.Has("ended") {
			return reply.Has("given")
		}
		time.Sleep(tick)
	}
	return false
}

// stopForLostInput ends a command rather than pass off a part of its input as the whole.
func (j *Job) stopForLostInput() {
	if j.running.Err() == nil {
		j.Stop()
	}
}
