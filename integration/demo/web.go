//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/dshremote/dshremote/integration/model"
)

const onlyAScript = "I am a script, and fixing that test is all I know. Start a new session to see it again."

// runWeb serves DSH's page until Ctrl-C.
func runWeb(out io.Writer) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := newStage("web")
	if err != nil {
		return err
	}
	defer s.close()
	web, err := s.dsh.StartWeb(s.mode)
	if err != nil {
		return err
	}
	defer web.Close()

	fmt.Fprintf(out, "DeepSeek Harness is at %s, with the machine %q.\n\n", web.URL, machineName)
	fmt.Fprintf(out, "  1. Click \"Choose workspace\", then \"Remote\".\n  2. Enter \"shop\" and click \"Open\".\n  3. Send %q\n\n", task)
	fmt.Fprintln(out, "The machine is also under Settings, Remote machines. Ctrl-C ends the demo and removes its files.")
	openBrowser(web.URL)

	go func() {
		for alive(web.Ended()) {
			// An error means only that nobody has sent a task for a while.
			if session, err := web.Model.Accept(); err == nil {
				go act(session, s, web.Ended())
			}
		}
	}()
	select {
	case <-ctx.Done():
		return nil
	case <-web.Ended():
		if ctx.Err() != nil { // Ctrl-C reaches DSH too.
			return nil
		}
		return errors.New("DSH has ended, and printed:\n" + web.Close())
	}
}

// act answers a session's first message with the script, whatever it says.
func act(session *model.Session, s *stage, ended <-chan struct{}) {
	_ = session.Say(perform(session, s))
	for alive(ended) {
		if _, err := session.Await(); err == nil {
			_ = session.Say(onlyAScript)
		}
	}
}

// perform returns the model's last word.
func perform(session *model.Session, s *stage) string {
	// An earlier session may have fixed the bug.
	broken, err := samples.ReadFile("testdata/shop/src/cart.mjs")
	if err == nil {
		err = os.WriteFile(s.project+"/src/cart.mjs", broken, 0o644)
	}
	if err != nil {
		return err.Error()
	}
	for _, step := range script {
		turn, err := session.Step(step.call)
		if err != nil || !strings.Contains(turn.Results[0], step.want) {
			return fmt.Sprintf("I am a script, and work only in the folder shop on the machine %s. Open that in a new session.", machineName)
		}
	}
	return answer
}

func alive(ended <-chan struct{}) bool {
	select {
	case <-ended:
		return false
	default:
		return true
	}
}

// openBrowser may fail, since the address has been printed.
func openBrowser(url string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	go func() { _ = exec.Command(opener, url).Run() }()
}
