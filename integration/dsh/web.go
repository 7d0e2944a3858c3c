package dsh

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/model"
)

const startLimit = 2 * time.Minute

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// Web is a running `dsh web`, on loopback.
type Web struct {
	URL   string
	Model *model.Server

	kill   context.CancelFunc
	ended  chan struct{}
	output strings.Builder // Read it once ended is closed.
}

// StartWeb runs the web profile, with further NAME=VALUE pairs in its environment,
// and waits until it listens. The caller must close it.
func (in *Install) StartWeb(mode string, env ...string) (*Web, error) {
	ctx, kill := context.WithCancel(context.Background())
	w := &Web{Model: model.NewServer(ctx), kill: kill, ended: make(chan struct{})}
	cmd := in.prepare(ctx, in.dsh("web", "--no-open", "--host", "127.0.0.1", "--port", "0")...)
	cmd.Env = append(cmd.Env, "DEEPSEEK_BASE_URL="+w.Model.URL(), "DEEPSEEK_API_KEY="+APIKey, "DSH_PERMISSION_MODE="+cmp.Or(mode, WorkspaceWrite))
	cmd.Env = append(cmd.Env, env...)
	printed, printer := io.Pipe()
	cmd.Stdout, cmd.Stderr = printer, printer
	go func() { printer.CloseWithError(cmd.Run()) }()

	address := make(chan string, 1)
	go func() {
		defer close(w.ended)
		defer kill()
		for lines, found := bufio.NewReader(printed), false; ; {
			line, err := lines.ReadString('\n')
			w.output.WriteString(line)
			if url := loopbackURL.FindString(line); url != "" && !found {
				address <- url
				found = true
			}
			if err != nil {
				return
			}
		}
	}()
	select {
	case w.URL = <-address:
		return w, nil
	case <-w.ended:
	case <-time.After(startLimit):
	}
	return nil, fmt.Errorf("`dsh web` did not start, and printed:\n%s", w.Close())
}

// Ended is closed when DSH has ended.
func (w *Web) Ended() <-chan struct{} { return w.ended }

// Close kills DSH if it still runs, and returns all that it printed.
func (w *Web) Close() string {
	w.kill()
	<-w.ended
	w.Model.Close()
	return w.output.String()
}
