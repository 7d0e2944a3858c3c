//go:build linux

package browser

import (
	"context"
	"fmt"
	"os"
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
			w := newWorld(t)
			ctx, cancel := context.WithTimeout(t.Context(), storyLimit)
			defer cancel()
			w.check(Story{Script: story, Home: t.TempDir(), Log: t.Output(), Do: w.do}.Tell(ctx, "../../.tools"))
		})
	}
}
