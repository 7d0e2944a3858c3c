//go:build linux

package jobs

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// lead starts a terminal's leader. It returns functions that give what has been shown, and wait for the leader's end.
func (s *stage) lead(terminal *Terminal) (shown func() string, wait func()) {
	s.must(os.WriteFile(s.file("leadership"), []byte(terminal.leadership(Size{24, 80})), 0o600))
	screen, err := os.Create(s.file("screen"))
	s.must(err)
	keyboard, device, err := pty.Open()
	s.must(err)
	s.Cleanup(func() { _, _, _ = device.Close(), keyboard.Close(), screen.Close() })
	go func() { _, _ = io.Copy(screen, keyboard) }()
	leader := s.sh(`. "$STAGE/leadership"`)
	leader.Stdin, leader.Stdout, leader.SysProcAttr.Setctty = device, device, true
	return func() string { text, _ := os.ReadFile(screen.Name()); return string(text) }, s.start(leader)
}

// shows checks all that a terminal shows, with our records.
func (s *stage) shows(spec Spec, want string) {
	s.Helper()
	shown, wait := s.lead(NewTerminal(spec, s.folder, nil))
	wait()
	s.await("the last record", func() bool {
		return strings.Contains(shown(), "#exit 0\r\n") || strings.Contains(shown(), "#unclaimed")
	})
	if got := shown(); got != want {
		s.Errorf("got %q, want %q", got, want)
	}
}

// Until then, a signal for the command would find the launcher, or nobody.
func TestATerminalIsCalledStartedOnlyAsItsCommandStarts(t *testing.T) {
	s := newStage(t)
	spec := s.spec("echo command")
	spec.Environment = "echo launcher"
	s.shows(spec, "launcher\r\n#started\r\ncommand\r\n#exit 0\r\n")
}

func TestATerminalsArgumentsAndVariablesAreLimitedOnlyOneByOne(t *testing.T) {
	s := newStage(t)
	long := strings.Repeat("é", 50_000)
	spec := s.spec(`printf %s "$0$1$LONG" | wc -c; env | grep -c ^DSH_PART || true`)
	spec.Argv, spec.Environment = append(spec.Argv, long, long), "export LONG="+long
	s.shows(spec, "#started\r\n300000\r\n0\r\n#exit 0\r\n")
}
