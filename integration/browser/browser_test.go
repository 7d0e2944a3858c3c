//go:build linux

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
)

const storyLimit = 10 * time.Minute

var kit *dsh.Kit

func TestMain(m *testing.M) {
	var err error
	if kit, err = dsh.NewWebKit(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer kit.Close()
	m.Run()
}

func TestStories(t *testing.T) {
	stories, _ := filepath.Glob("stories/*.mjs")
	if len(stories) == 0 {
		t.Fatal("found no stories")
	}
	for _, story := range stories {
		t.Run(strings.TrimSuffix(filepath.Base(story), ".mjs"), func(t *testing.T) {
			t.Parallel()
			tell(t, story, newWorld(t))
		})
	}
}

// tell runs a story, which writes requests to its stdout and reads the replies from its stdin.
func tell(t *testing.T, story string, w *world) {
	ctx, cancel := context.WithTimeout(t.Context(), storyLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "../../.tools/node/bin/node", story)
	cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+t.TempDir()), t.Output()
	replies, err := cmd.StdinPipe()
	w.check(err)
	requests, err := cmd.StdoutPipe()
	w.check(err)
	w.check(cmd.Start())

	for decoder, encoder := json.NewDecoder(requests), json.NewEncoder(replies); ; {
		var words []string
		if decoder.Decode(&words) != nil {
			break
		}
		result, err := w.do(words[0], words[1:])
		reply := map[string]any{"result": result}
		if err != nil {
			reply["error"] = err.Error()
		}
		w.check(encoder.Encode(reply))
	}
	w.check(cmd.Wait())
}
