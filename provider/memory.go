package provider

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/dshremote/dshremote/provider/internal/files"
)

const (
	rememberedPaths   = 10_000
	rememberedBytes   = 24 << 20
	largestRemembered = 8 << 20

	// entryOverhead makes empty files count too.
	entryOverhead = 512
)

// memory holds what was last seen of paths, and the content of recent versions.
// It is only ever a guess that a commit then checks, or the bytes of a version
// that the caller names.
type memory struct {
	mu       sync.Mutex
	states   *simplelru.LRU[Place, files.State]
	contents *simplelru.LRU[machineVersion, []byte]
	size     int
}

type machineVersion struct{ machine, version string }

func newMemory() *memory {
	m := &memory{}
	m.states, _ = simplelru.NewLRU[Place, files.State](rememberedPaths, nil)
	m.contents, _ = simplelru.NewLRU(math.MaxInt, func(_ machineVersion, content []byte) {
		m.size -= cap(content) + entryOverhead
	})
	return m
}

func (m *memory) remember(place Place, state files.State) {
	m.rememberContent(place.Machine, state)
	state.Content, state.Unreadable = nil, nil
	m.mu.Lock()
	defer m.mu.Unlock()
	m.states.Add(place, state)
}

func (m *memory) rememberContent(machine string, state files.State) {
	if state.Info == nil || state.Content == nil || len(state.Content) > largestRemembered {
		return
	}
	key := machineVersion{machine, state.Info.Version}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.contents.Remove(key)
	m.contents.Add(key, state.Content)
	for m.size += cap(state.Content) + entryOverhead; m.size > rememberedBytes; {
		m.contents.RemoveOldest()
	}
}

// recall returns the last state of place, or else takes it for a new file with no links in its path.
func (m *memory) recall(place Place) files.State {
	m.mu.Lock()
	state, seen := m.states.Get(place)
	m.mu.Unlock()
	if !seen {
		return files.State{Real: place.Path}
	}
	state.Content = m.content(place.Machine, state.Version())
	return state
}

// content returns nil if that version's bytes are not held. They must not be changed.
func (m *memory) content(machine, version string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	content, _ := m.contents.Get(machineVersion{machine, version})
	return content
}
