// Package service serves the providers to the DSH plugin, as HTTP/2 on the
// process's stdin and stdout. It opens no port. HTTP/2 gives each call its own
// flow control, so that a slow reader holds back only itself.
//
// A call is a POST to /OPERATION. Its body is one line of JSON and then any raw
// content or input. The answer is frames; see frames.go.
package service

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/internal/gui"
	"github.com/dshremote/dshremote/provider"
)

// operation answers one call. It may write content to call's streams first.
type operation func(ctx context.Context, call *call) (result any, err error)

type server struct {
	client     *dshremote.Client
	pages      *gui.Server
	operations map[string]operation

	terminals sync.Map // of *openTerminal, by the id of their call

	mu        sync.Mutex
	cancels   map[string]context.CancelFunc // of the calls under way, by id
	leftovers map[string]*provider.Leftovers
	sessions  map[string]*provider.Session
}

// header is what every call may carry.
type header struct {
	ID string `json:"id"`

	// Workspace is the local folder of the caller's session, which names the machine.
	Workspace string `json:"workspace"`
	Session   string `json:"session"`
	Step      int    `json:"step"`
	ToolCall  string `json:"toolCall"`
	Together  int    `json:"together"` // how many reads share ToolCall

	// Origin is where the session began. It must still be a workspace; a folder that the session has moved to need not.
	Origin string `json:"origin"`
}

type call struct {
	header
	workspace provider.Place
	session   *provider.Session // nil outside an agent's turn

	arguments []byte
	body      io.Reader
	frames    *frameWriter
}

// with decodes a call's arguments for an operation.
func with[Arguments any](handle func(context.Context, *call, Arguments) (any, error)) operation {
	return func(ctx context.Context, c *call) (any, error) {
		var arguments Arguments
		if err := json.Unmarshal(c.arguments, &arguments); err != nil {
			return nil, badInput(err)
		}
		return handle(ctx, c, arguments)
	}
}

func badInput(err error) error {
	return &provider.Error{Code: provider.BadInput, Message: err.Error(), Cause: err}
}

// Serve answers calls until in ends or ctx does.
func Serve(ctx context.Context, client *dshremote.Client, pages *gui.Server, in io.Reader, out io.Writer, logger *slog.Logger) error {
	s := &server{
		client:    client,
		pages:     pages,
		cancels:   map[string]context.CancelFunc{},
		leftovers: map[string]*provider.Leftovers{},
		sessions:  map[string]*provider.Session{},
	}
	s.operations = map[string]operation{
		"cancel": with(s.cancel), "end-session": s.endSession, "name": s.name, "gui": with(s.answerPage),
		"resolve": with(s.resolve), "probe": with(s.probe), "stat": with(s.stat), "lstat": with(s.lstat),
		"read": with(s.read), "list": with(s.list), "write": with(s.write), "edit": with(s.edit),
		"original": with(s.original), "delete": with(s.delete),
		"prepare": with(s.prepare), "run": with(s.run), "wait": with(s.wait), "vitals": vitals,
		"complete": with(s.complete), "watch": with(s.watch),
		"terminal": with(s.terminal), "steer-terminal": with(s.steerTerminal), "find-program": with(s.findProgram),
	}

	httpServer := &http.Server{
		Handler:   s,
		Protocols: new(http.Protocols),
		ErrorLog:  slog.NewLogLogger(logger.Handler(), slog.LevelDebug),
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: 4096,
			// With the default windows, one command that does not read its input would block all uploads.
			MaxReceiveBufferPerConnection: 4<<20 - 1,
			MaxReceiveBufferPerStream:     64 << 10,
		},
	}
	httpServer.Protocols.SetUnencryptedHTTP2(true)
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })()
	if err := httpServer.Serve(listenOn(in, out)); !errors.Is(err, net.ErrClosed) && !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{frames: newFrameWriter(w)}
	c.frames.finish(s.answer(r, c))
}

func (s *server) answer(r *http.Request, c *call) (any, error) {
	// They part when the plugin is upgraded under a running DSH, and the service starts after that.
	if plugin := r.Header.Get("Dshremote-Version"); plugin != dshremote.Version() {
		return nil, badInput(fmt.Errorf("the dshremote plugin is version %s and its program is %s: restart DSH, and if that does not help, reinstall the plugin", plugin, dshremote.Version()))
	}
	handle, known := s.operations[strings.TrimPrefix(r.URL.Path, "/")]
	if !known {
		return nil, badInput(fmt.Errorf("the dshremote program has no operation %q: restart DSH", r.URL.Path))
	}
	body := bufio.NewReader(r.Body)
	var err error
	if c.arguments, err = body.ReadBytes('\n'); err == nil {
		err = json.Unmarshal(c.arguments, &c.header)
	}
	if err != nil {
		return nil, badInput(fmt.Errorf("malformed call: %w", err))
	}
	c.body = body

	ctx, done := s.track(r.Context(), c.ID)
	defer done()
	if c.ID != "" {
		// The headers tell the plugin that a cancel will now find the call.
		c.frames.flush()
	}
	if c.Workspace != "" {
		if c.workspace, err = s.locate(c.Workspace); err != nil {
			return nil, err
		}
		if c.Origin != "" && s.client.Anchors.Removed(c.Origin) {
			return nil, errLocal
		}
		c.session = s.sessionOf(c)
	}
	if c.session != nil && c.ToolCall != "" {
		return answerTool(ctx, c, handle)
	}
	return handle(ctx, c)
}

// answerTool adds the answers to DSH's next probes, which saves the plugin a call.
func answerTool(ctx context.Context, c *call, handle operation) (any, error) {
	c.session.EnterStep(c.Step)
	result, err := handle(c.session.ToolCalls(ctx, c.ToolCall, c.Together), c)
	if snapshot := c.session.Snapshot(c.ToolCall); snapshot != nil {
		c.frames.writeJSON(snapshotFrame, snapshot)
	}
	return result, err
}

// errLocal keeps a remote session off this computer, whatever happens to its anchor.
var errLocal = &provider.Error{
	Code:    provider.NotConfigured,
	Message: "this session's folder is no longer a remote workspace: add it again with `dshremote workspace add` or `dshremote import`",
}

func (s *server) locate(dir string) (provider.Place, error) {
	place, err := s.client.LocateFolder(dir)
	if err == nil && place.Machine == "" {
		return place, errLocal
	}
	return place, err
}

func (s *server) sessionOf(c *call) *provider.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.Session != "" && s.sessions[c.Session] == nil {
		s.sessions[c.Session] = s.client.NewSession(c.workspace)
	}
	return s.sessions[c.Session]
}

func (s *server) endSession(_ context.Context, c *call) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, c.Session)
	return nil, nil
}

// track lets a call with an id be cancelled and still answer, so that the plugin
// learns how a save or a command ended.
func (s *server) track(ctx context.Context, id string) (context.Context, func()) {
	if id == "" {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancels[id] = cancel
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.cancels, id)
		cancel()
	}
}

type callReference struct {
	Call string `json:"call"`
}

func (s *server) cancel(_ context.Context, _ *call, target callReference) (any, error) {
	s.mu.Lock()
	cancel, leftovers := s.cancels[target.Call], s.leftovers[target.Call]
	s.mu.Unlock()
	if cancel != nil {
		cancel()
	}
	if leftovers != nil {
		leftovers.Terminate()
	}
	return nil, nil
}
