package service

import (
	"context"
	"encoding/json"
	"io"
	"sync/atomic"

	"github.com/dshremote/dshremote/provider"
)

type terminalArguments struct {
	runArguments
	provider.Size
}

// notice is a frame of a terminal's second stream. The first is its output.
type notice struct {
	Started bool    `json:"started,omitempty"`
	Exited  *exited `json:"exited,omitempty"`
}

type openTerminal struct {
	*provider.Terminal
	output *countedWriter
}

// terminal answers once the command has ended and all its processes are gone.
// Cancelling the call ends them.
func (s *server) terminal(ctx context.Context, c *call, args terminalArguments) (any, error) {
	command, err := s.commandOf(c, args.runArguments)
	if err != nil {
		return nil, err
	}
	output, notices := &countedWriter{Writer: command.Stdout}, json.NewEncoder(command.Stderr)
	command.Stdout = output
	terminal, err := s.client.Subprocess.OpenTerminal(ctx, command, args.Size)
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	defer context.AfterFunc(ctx, terminal.Close)()
	s.terminals.Store(c.ID, &openTerminal{terminal, output})
	defer s.terminals.Delete(c.ID)

	_ = notices.Encode(notice{Started: true}) // A caller who has gone has cancelled the call.
	exit, err := terminal.Wait()
	if err != nil {
		return nil, err
	}
	return nil, notices.Encode(notice{Exited: &exited{Code: exit.Code, Signal: exit.Signal}})
}

// steering holds one request. With none, it asks about the foreground.
type steering struct {
	Call   string         `json:"call"`
	Input  *string        `json:"input"`
	Size   *provider.Size `json:"size"`
	Signal string         `json:"signal"`
}

type steered struct {
	provider.Foreground

	// Output is how many bytes the plugin must have passed on before it tells of a wait.
	Output int64 `json:"output"`
}

func (s *server) steerTerminal(ctx context.Context, _ *call, args steering) (_ any, err error) {
	found, _ := s.terminals.Load(args.Call)
	terminal, open := found.(*openTerminal)
	if !open {
		return nil, &provider.Error{Code: provider.TerminalEnded, Message: "terminal process has exited"}
	}
	var result steered
	switch {
	case args.Input != nil:
		_, err = io.WriteString(terminal, *args.Input)
	case args.Size != nil:
		err = terminal.Resize(ctx, *args.Size)
	case args.Signal != "":
		result.Group, err = terminal.Signal(ctx, args.Signal)
	default:
		result.Foreground, err = terminal.Foreground(ctx)
	}
	result.Output = terminal.output.count.Load()
	return result, err
}

type countedWriter struct {
	io.Writer
	count atomic.Int64
}

func (w *countedWriter) Write(data []byte) (int, error) {
	count, err := w.Writer.Write(data)
	w.count.Add(int64(count))
	return count, err
}

type programArguments struct {
	Name string            `json:"name"`
	Env  map[string]string `json:"env"`
}

func (s *server) findProgram(ctx context.Context, c *call, args programArguments) (any, error) {
	workspace, err := s.placeOf(c)
	if err != nil {
		return nil, err
	}
	return s.client.Subprocess.FindProgram(ctx, workspace.Machine, args.Name, args.Env)
}
