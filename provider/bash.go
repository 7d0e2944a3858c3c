package provider

import (
	"context"
	"errors"
	"io"
	"maps"
	"strings"
	"time"
)

// deniedSample is how much of the end of stderr is searched for the sandbox's complaint.
const deniedSample = 64 << 10

// Bash runs scripts as DSH's bash tool does.
type Bash struct {
	subprocess *Subprocess
}

// Script is a script for a fresh "bash -c". Its Command's Argv is not used.
type Script struct {
	Command
	Text    string
	Timeout time.Duration // zero for none
}

// BashResult is how a script ended.
type BashResult struct {
	Exit
	TimedOut bool
	Denied   bool // it failed, and its stderr shows that the sandbox stopped it
}

var errTimedOut = errors.New("the script timed out")

// Run runs a script with colours and pagers off, unless Env says otherwise.
func (b *Bash) Run(ctx context.Context, script Script) (BashResult, error) {
	command := script.Command
	command.Argv, command.OrSh = []string{"bash", "-c", script.Text}, true
	command.Env = map[string]string{"NO_COLOR": "1", "TERM": "dumb", "PAGER": "cat", "GIT_PAGER": "cat"}
	maps.Copy(command.Env, script.Env)
	stderr := &tailWriter{sink: command.Stderr}
	command.Stderr = stderr

	running := ctx
	if script.Timeout > 0 {
		var cancel context.CancelFunc
		running, cancel = context.WithTimeoutCause(ctx, script.Timeout, errTimedOut)
		defer cancel()
	}
	exit, err := b.subprocess.Run(running, command)
	result := BashResult{Exit: exit, TimedOut: errors.Is(context.Cause(running), errTimedOut)}
	if err != nil || command.Policy.Mode == FullAccess || exit.Code == 0 || exit.Signal != "" {
		return result, err
	}
	if facts, err := b.subprocess.providers.Prepare(ctx, command.Dir.Machine, false); err == nil && facts.Confinement.Sandbox != nil {
		result.Denied = strings.Contains(strings.ToLower(string(stderr.tail)), facts.Confinement.Sandbox.Denial)
	}
	return result, nil
}

// tailWriter keeps the end of what it passes on.
type tailWriter struct {
	sink io.Writer
	tail []byte
}

func (w *tailWriter) Write(data []byte) (int, error) {
	w.tail = append(w.tail, data...)
	w.tail = w.tail[max(0, len(w.tail)-deniedSample):]
	if w.sink == nil {
		return len(data), nil
	}
	return w.sink.Write(data)
}
