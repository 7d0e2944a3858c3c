package provider

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/dshremote/dshremote/provider/internal/confine"
	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// What DSH looks for, one call after another, before each turn of the model.
var (
	instructionNames = []string{"AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"}
	projectNames     = []string{".git", ".dsh/skills", ".agents/skills"}
)

// Past these limits, a probe costs a round trip of its own.
const (
	maxWatched   = 1024
	maxSnapshots = 64
)

// Session answers DSH's probes for one agent without a round trip: each tool's
// reply also carries the state, as of after that tool, of the paths that DSH
// will look at next. A tool's own calls are never answered from it.
type Session struct {
	providers *Providers
	workspace Place

	mu        sync.Mutex
	watched   map[string]string    // to the version last seen
	touched   map[string]bool      // folders to watch for one step
	snapshots map[string]*snapshot // of this step, by tool call: that of its latest request
	requests  int
	step      int
}

type snapshot struct {
	request int                    // a later request watches every path that an earlier one did
	ordinal int                    // of the request within its tool call
	states  map[string]files.State // nil unless the reply has brought them
}

// NewSession returns the session of an agent that works in workspace.
func (p *Providers) NewSession(workspace Place) *Session {
	s := &Session{
		providers: p, workspace: workspace,
		watched: map[string]string{}, touched: map[string]bool{}, snapshots: map[string]*snapshot{},
	}
	for dir := workspace.Path; ; dir = path.Dir(dir) {
		s.watch(dir, instructionNames...)
		s.watch(dir, projectNames...)
		if dir == path.Dir(dir) {
			return s
		}
	}
}

func (s *Session) watch(dir string, names ...string) {
	for _, name := range names {
		if file := path.Join(dir, name); s.watched[file] == "" && len(s.watched) < maxWatched {
			s.watched[file] = ""
		}
	}
}

type toolCall struct {
	session  *Session
	id       string
	together int // how many reads share the id
}

type toolCallKey struct{}

// ToolCall marks the provider calls made with the result as those of one tool
// call. id must be unique in the session.
func (s *Session) ToolCall(ctx context.Context, id string) context.Context {
	return s.ToolCalls(ctx, id, 1)
}

// ToolCalls is ToolCall for each of several reads that run together and share an
// id. Whichever asks the machine last takes the snapshot for all.
func (s *Session) ToolCalls(ctx context.Context, id string, together int) context.Context {
	return context.WithValue(ctx, toolCallKey{}, &toolCall{s, id, together})
}

// EnterStep forgets what was watched for the steps of a lower number.
func (s *Session) EnterStep(step int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if step > s.step {
		s.step = step
		s.endStep()
	}
}

func (s *Session) endStep() {
	clear(s.touched)
	clear(s.snapshots)
}

func toolCallOf(ctx context.Context) *toolCall {
	call, _ := ctx.Value(toolCallKey{}).(*toolCall)
	return call
}

// Probed is what Resolve would say of a path. With neither field, it is absent.
type Probed struct {
	Info *Info `json:"info,omitempty"`
	Err  error `json:"error,omitempty"`
}

// Probe returns the state of file and of every other watched path.
// after names the tool call that ended just now, or is empty. Without
// that call's snapshot, the machine is asked, for all paths at once.
func (s *Session) Probe(ctx context.Context, after, file string) (map[string]Probed, error) {
	if err := checkPlace(Place{Path: file}); err != nil {
		return nil, err
	}
	states := s.statesAfter(after)
	var err error
	if _, covered := states[file]; !covered {
		states, err = s.refresh(ctx, file)
	}
	s.mu.Lock()
	s.endStep()
	s.mu.Unlock()
	return probedOf(states), fileError(ctx, "stat", file, err)
}

// Snapshot returns what Probe would, if that needs no round trip. Otherwise it is nil.
func (s *Session) Snapshot(after string) map[string]Probed {
	return probedOf(s.statesAfter(after))
}

func probedOf(states map[string]files.State) map[string]Probed {
	if states == nil {
		return nil
	}
	probed := make(map[string]Probed, len(states))
	for name, state := range states {
		probed[name] = Probed{state.Info, resolveError(name, state)}
	}
	return probed
}

// statesAfter adds what later requests found: calls that ran in parallel may
// have watched folders that this one did not.
func (s *Session) statesAfter(call string) map[string]files.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.snapshots[call]
	if own == nil || own.states == nil {
		return nil
	}
	states := map[string]files.State{}
	for _, other := range s.snapshots {
		if other.request > own.request {
			maps.Copy(states, other.states)
		}
	}
	maps.Copy(states, own.states)
	return states
}

func (s *Session) refresh(ctx context.Context, file string) (map[string]files.State, error) {
	s.mu.Lock()
	s.watch(file, "")
	watched := s.watchList(file)
	s.mu.Unlock()

	reply, err := s.providers.host(s.workspace.Machine).ask(ctx, files.Snapshot(watched))
	if err != nil {
		return nil, err
	}
	if states, ok := s.learn(reply, watched); ok {
		return states, nil
	}
	return nil, shell.Malformed("snapshot", []byte(reply.Line("snapshot")))
}

func (s *Session) watchList(extra ...string) []files.Watched {
	paths := slices.AppendSeq(extra, maps.Keys(s.watched))
	for dir := range s.touched {
		for _, name := range instructionNames {
			paths = append(paths, path.Join(dir, name))
		}
	}
	slices.Sort(paths)
	var list []files.Watched
	for _, file := range slices.Compact(paths) {
		// DSH reads an instruction file when it first finds it, and again only if it changes.
		unseen := s.watched[file] == "" && slices.Contains(instructionNames, path.Base(file))
		list = append(list, files.Watched{Path: file, WantContent: unseen, Skills: path.Base(file) == "skills"})
	}
	return list
}

func (s *Session) learn(reply shell.Reply, watched []files.Watched) (map[string]files.State, bool) {
	states, ok := files.ParseSnapshot(reply, watched)
	s.mu.Lock()
	defer s.mu.Unlock()
	for file, state := range states {
		s.providers.memory.rememberContent(s.workspace.Machine, state)
		if state.Info != nil && slices.Contains(instructionNames, path.Base(file)) {
			// DSH goes on probing every folder in which it has found instructions.
			s.watch(path.Dir(file), instructionNames...)
		}
		if _, isWatched := s.watched[file]; isWatched {
			s.watched[file] = state.Version()
		}
	}
	return states, ok
}

// trailer is the snapshot that rides on one request. The zero value does nothing.
type trailer struct {
	script  string
	session *Session
	awaited *snapshot
	watched []files.Watched
}

// trailerFor prepares the snapshot for a request of ctx's tool call, if it has
// one. touched is the file that the request is about, or "".
func trailerFor(ctx context.Context, machine, touched string) trailer {
	call := toolCallOf(ctx)
	if call == nil || call.session.workspace.Machine != machine {
		return trailer{}
	}
	s := call.session
	s.mu.Lock()
	defer s.mu.Unlock()
	root := s.workspace.Path
	for dir := path.Dir(touched); dir != root && confine.Within(root, dir); dir = path.Dir(dir) {
		if len(s.touched)*len(instructionNames) < maxWatched {
			s.touched[dir] = true
		}
	}
	s.requests++
	awaited := &snapshot{request: s.requests, ordinal: 1}
	if earlier := s.snapshots[call.id]; earlier != nil {
		awaited.ordinal += earlier.ordinal
	} else if len(s.snapshots) >= maxSnapshots {
		clear(s.snapshots)
	}
	// Even if this request brings none, the call's earlier snapshot may be from before a change.
	s.snapshots[call.id] = awaited
	if awaited.ordinal < call.together {
		return trailer{}
	}
	watched := s.watchList()
	return trailer{files.Snapshot(watched), s, awaited, watched}
}

func (t trailer) accept(reply shell.Reply) {
	if t.session == nil {
		return
	}
	states, _ := t.session.learn(reply, t.watched)
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	t.awaited.states = states
}
