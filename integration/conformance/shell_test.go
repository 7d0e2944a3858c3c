//go:build linux

package conformance

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/dshremote/dshremote/integration/testhost"
)

// person runs the CLI on a real terminal.
type person struct {
	*screen
	cli              *exec.Cmd
	keyboard, device *os.File
	modes            unix.Termios // from before the CLI
}

func (s *site) atTerminal(args ...string) *person {
	s.t.Helper()
	p := &person{screen: &screen{s: s}, cli: s.cliCommand(args...)}
	var err error
	p.keyboard, p.device, err = pty.Open()
	s.must(err)
	s.t.Cleanup(func() { _, _ = p.device.Close(), p.keyboard.Close() })
	p.keys, p.modes = p.keyboard, p.currentModes()
	p.resize(30, 100)
	go func() { _, _ = io.Copy(&p.shown, p.keyboard) }()

	p.cli.Env = append(p.cli.Env, "TERM=xterm")
	p.cli.Stdin, p.cli.Stdout, p.cli.Stderr = p.device, p.device, p.device
	p.cli.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.must(p.cli.Start())
	return p
}

func (p *person) resize(rows, columns uint16) {
	p.s.must(pty.Setsize(p.keyboard, &pty.Winsize{Rows: rows, Cols: columns}))
}

func (p *person) currentModes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(p.device.Fd()), unix.TCGETS)
	p.s.must(err)
	return *modes
}

// leaves checks the status, and that the terminal is as it was.
func (p *person) leaves(status int) {
	p.s.t.Helper()
	_ = p.cli.Wait()
	p.s.equal(p.cli.ProcessState.ExitCode(), status)
	p.s.equal(p.currentModes(), p.modes)
}

func TestAPersonWorksInTheirLoginShell(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Shell: "/usr/bin/zsh", HomeFiles: map[string]string{
		".zprofile": "MY_TOKEN=from-the-profile\n", ".zshrc": "PROMPT='%~ ready> '\n",
	}})
	p := s.atTerminal("shell", "box:/srv/app")
	p.await("/srv/app ready> ")
	if listed, _ := s.cli(0, "", "jobs"); !strings.Contains(listed, "zsh -l") {
		t.Errorf("the jobs do not name the shell: %s", listed)
	}
	p.press("echo $MY_TOKEN $TERM $(stty size)\r", "from-the-profile xterm 30 100")

	p.press(sleeper+"\r", "ASLEEP")
	p.press("\x03", "ready> ")
	p.press("echo status $?\r", "status 130")

	p.press("vim -u NONE -N note\r", "[New")
	p.press("ihéllo\x1b:autocmd VimResized * echo 'now' &columns\r", "llo")
	p.press(":try | echo toupper('busy') | redraw | sleep 600 | catch /Interrupt/ | echo toupper('freed') | endtry\r", "BUSY")
	p.press("\x03", "FREED")
	p.resize(30, 123) // One side only: stty sets each apart, and vim may put off a second change.
	p.await("now 123")
	p.press(":wq\r", "ready> ")
	s.equal(s.sh("cat note"), "héllo\n")

	p.press("setsid -f sh -c 'echo $$ >pids; exec sleep 600' </dev/null >/dev/null 2>&1\r")
	s.awaitSh("cat pids 2>/dev/null | wc -l", "1\n")
	p.press("exit 7\r")
	p.leaves(7)
	s.equal(s.sh(survivors+"; kill $(cat pids)"), s.sh("cat pids"))
	s.awaitTidy()
}

func TestTheShellRunsAProgramConfinedAndNamesItsFailures(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	for _, c := range []struct {
		args   []string
		words  string
		status int
	}{
		{[]string{"box:/srv/app", "--mode", "read-only", "--", "touch", "x"}, "Read-only file system", 1},
		{[]string{"box:/srv/app", "--", "absent"}, `cannot run "absent"`, 127},
		{[]string{"box:/missing"}, "it does not exist", 255},
		{[]string{"box:/srv/app", "vim"}, "shell TARGET [-- PROGRAM", 255},
	} {
		p := s.atTerminal(append([]string{"shell"}, c.args...)...)
		p.await(c.words)
		p.leaves(c.status)
	}
	s.complains(255, "needs a terminal", "shell", "box:/srv/app")
	s.awaitTidy()
}

func TestTheShellLeavesNothingHoweverItEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*person){
		"terminated": func(p *person) {
			p.s.must(p.cli.Process.Signal(syscall.SIGTERM))
			p.leaves(129)
		},
		"killed": func(p *person) {
			p.s.must(p.cli.Process.Kill())
			_ = p.cli.Wait()
		},
		"cut off": func(p *person) {
			p.s.relay.Refuse()
			p.s.relay.Cut()
			p.await("connection was lost")
			p.leaves(255)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := remoteSite(t, testhost.Config{})
			p := s.atTerminal("shell", "box:/srv/app")
			p.await("$ ")
			p.press(litter, "littered")
			end(p)
			s.awaitSh(survivors, "")
			s.awaitTidy()
		})
	}
}
