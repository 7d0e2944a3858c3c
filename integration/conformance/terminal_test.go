//go:build linux

package conformance

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// screen is an open terminal and all that it has shown.
type screen struct {
	*provider.Terminal
	s     *site
	keys  io.Writer
	shown liveBuffer
	read  int
}

var usualSize = provider.Size{Rows: 24, Columns: 80}

// interactive is the shell of DSH's own terminals, with a prompt that its echo does not hold.
func (s *site) interactive() provider.Command {
	command := s.command("bash", "--noprofile", "--norc", "-i")
	command.Env = map[string]string{"PS1": "ready> ", "TERM": "dumb", "HISTFILE": "/dev/null"}
	return command
}

func (s *site) openTerminal(command provider.Command) *screen {
	s.t.Helper()
	sc := &screen{s: s}
	command.Stdout = &sc.shown
	var err error
	sc.Terminal, err = s.Subprocess.OpenTerminal(s.ctx(), command, usualSize)
	s.must(err)
	sc.keys = sc.Terminal
	s.t.Cleanup(sc.Close)
	return sc
}

// await reads on to the next place that shows text.
func (sc *screen) await(text string) {
	sc.s.t.Helper()
	testhost.Eventually(sc.s.t, func() error {
		unread := sc.shown.String()[sc.read:]
		at := strings.Index(unread, text)
		if at < 0 {
			return fmt.Errorf("no %q in %q yet", text, unread[max(0, len(unread)-1000):])
		}
		sc.read += at + len(text)
		return nil
	})
}

func (sc *screen) press(keys string, wants ...string) {
	sc.s.t.Helper()
	_, err := io.WriteString(sc.keys, keys)
	sc.s.must(err)
	for _, want := range wants {
		sc.await(want)
	}
}

func (sc *screen) awaitForeground(wanted func(provider.Foreground) bool) (found provider.Foreground) {
	sc.s.t.Helper()
	testhost.Eventually(sc.s.t, func() (err error) {
		if found, err = sc.Foreground(sc.s.ctx()); err == nil && !wanted(found) {
			return fmt.Errorf("the foreground is %+v", found)
		}
		return err
	})
	return found
}

func (sc *screen) ends(want provider.Exit) {
	sc.s.t.Helper()
	exit, err := sc.Wait()
	sc.s.must(err)
	sc.s.equal(exit, want)
}

// sleeper says ASLEEP once a signal is sure to end it. An sh may lose a SIGINT as it execs or waits.
const sleeper = `perl -e '$| = 1; print uc "asleep\n"; sleep 600'`

// litter starts processes that a mere hang-up would leave, and writes down their ids.
const litter = `echo $$ >pids; sleep 600 & echo $! >>pids; (nohup sleep 601 >/dev/null 2>&1 & echo $! >>pids); ` +
	`sh -c 'trap "" HUP TERM; echo $$ >>pids; echo lit$0; exec sleep 602' tered` + "\r"

func TestTerminals(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){
		"a shell has a terminal of its own, in the folder": func(s *site) {
			sc := s.openTerminal(s.interactive())
			sc.await("ready> ")
			// Signal 32 is glibc's own, and ignored in all that make starts.
			const ignored = "grep SigIgn /proc/self/status | sed s/80000000$/00000000/"
			sc.press("pwd; stty size; echo $TERM é >/dev/tty; echo oops >&2; "+ignored+"\r",
				s.dir.Path+"\r\n24 80\r\ndumb é\r\noops\r\nSigIgn:\t0000000000000000\r\nready> ")
			sc.press(`sh -c 'trap told=1 WINCH; echo wat$0; until [ $told ]; do sleep 0.05; done' ching`+"\r", "watching")
			s.must(sc.Resize(s.ctx(), provider.Size{Rows: 50, Columns: 132}))
			sc.await("ready> ")
			sc.press("stty size; "+sleeper+"\r", "50 132", "ASLEEP")
			sc.press("\x03", "ready> ")
			sc.press("echo $?; exit 7\r", "130")
			sc.ends(provider.Exit{Code: 7})
			_, err := sc.Write([]byte("x"))
			s.fails(err, provider.TerminalEnded, "has exited")
		},
		"the foreground is told and signalled": func(s *site) {
			sc := s.openTerminal(s.interactive())
			sc.await("ready> ")
			shell := sc.awaitForeground(func(f provider.Foreground) bool { return f.Group > 0 })
			_, err := sc.Signal(s.ctx(), "SIGKILL")
			s.fails(err, provider.BadInput, "refusing to SIGKILL the terminal shell")

			sc.press(sleeper+" | cat\r", "ASLEEP")
			busy := sc.awaitForeground(func(f provider.Foreground) bool { return f.Group != shell.Group })
			s.equal(busy.Waiting, false)
			group, err := sc.Signal(s.ctx(), "SIGTERM")
			s.must(err)
			s.equal(group, busy.Group)
			sc.await("Terminated")
			sc.await("ready> ")

			sc.press("seq 30000; cat\r", "\r\n1\r\n")
			sc.awaitForeground(func(f provider.Foreground) bool { return f.Waiting })
			s.equal(strings.HasSuffix(sc.shown.String(), "\r\n30000\r\n"), true)
			_, err = sc.Signal(s.ctx(), "SIGTSTP")
			s.must(err)
			sc.await("Stopped")
			s.equal(sc.awaitForeground(func(f provider.Foreground) bool { return f.Waiting }).Group, shell.Group)
			sc.press("kill -KILL $$\r")
			sc.ends(provider.Exit{Code: 137, Signal: "SIGKILL"})
		},
		"a large paste comes back whole while it goes in": func(s *site) {
			sc := s.openTerminal(s.command("sh", "-c", "stty raw -echo; echo raw; head -c 400000"))
			sc.await("raw\n")
			paste := strings.Repeat("\x00\x03\x1e\r\n\xffé", 50000)
			sc.press(paste)
			sc.ends(provider.Exit{})
			s.equal(sc.shown.String(), "raw\n"+paste)
		},
		"closing ends all that it started": func(s *site) {
			command := s.interactive()
			command.Grace = 200 * time.Millisecond
			sc := s.openTerminal(command)
			sc.press(litter, "littered")
			sc.Close()
			s.equal(s.sh(survivors), "")
			sc.ends(provider.Exit{Code: 129, Signal: "SIGHUP"})
		},
		"what cannot start is named": func(s *site) {
			command := s.command("no-such-program")
			_, err := s.Subprocess.OpenTerminal(s.ctx(), command, usualSize)
			s.fails(err, provider.NoProgram, "does not exist")
			_, err = s.Subprocess.OpenTerminal(s.ctx(), command, provider.Size{})
			s.fails(err, provider.BadInput, "0 rows")
			command.Dir.Path += "/missing"
			_, err = s.Subprocess.OpenTerminal(s.ctx(), command, usualSize)
			s.fails(err, provider.NoWorkingFolder, "does not exist")
		},
	})
}

func TestATerminalIsConfined(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]testhost.Config{"bubblewrap": {}, "Landlock": {Hide: []string{"bwrap"}}} {
		t.Run(name, func(t *testing.T) {
			s := remoteSite(t, config)
			for mode, written := range map[provider.Mode]string{provider.ReadOnly: "", provider.WorkspaceWrite: "inside\n"} {
				command := s.interactive()
				command.Policy = provider.Policy{Mode: mode, Workspace: s.dir.Path}
				sc := s.openTerminal(command)
				sc.press("touch inside ~/outside; "+sleeper+"\r", "ASLEEP")
				sc.press("\x03", "ready> ")
				sc.press("exit 3\r")
				sc.ends(provider.Exit{Code: 3})
				s.equal(s.sh("ls; ls ~; rm -f inside"), written)
			}
		})
	}
}

func TestALostLinkEndsATerminalWhole(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	command := s.interactive()
	command.Grace = 200 * time.Millisecond
	sc := s.openTerminal(command)
	sc.press(litter, "littered")
	s.relay.Refuse()
	s.relay.Cut()
	_, err := sc.Wait()
	s.fails(err, provider.UnknownOutcome, "connection was lost")
	// With no word from the client.
	s.awaitSh(survivors, "")
	s.awaitTidy()
}

func TestATerminalOnASilentLinkEndsAtTheNextConnection(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	command := s.interactive()
	command.Grace = 200 * time.Millisecond
	sc := s.openTerminal(command)
	sc.press(litter, "littered")
	s.relay.Strand()
	_, err := sc.Wait()
	s.fails(err, provider.UnknownOutcome, "connection was lost")
	sc.Close()
	s.equal(s.run(s.command("echo", "back")).stdout, "back\n")
	s.awaitSh(survivors, "")
}

// Ubuntu and others show a system call only to ancestors. An empty file in its place stands in for that.
func TestAWaitIsSeenInAProcessThatHidesItsSystemCall(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	// A read from TCP sleeps in the same function of the kernel as one from a terminal.
	sc := s.openTerminal(s.command("perl", "-MIO::Socket::INET", "-e", `open(F, ">pid"); print F $$; close F; $SIG{INT} = sub { <STDIN> };
		$server = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1");
		$client = IO::Socket::INET->new("127.0.0.1:" . $server->sockport); print "begun\n"; <$client>`))
	sc.await("begun")
	s.awaitSh("cut -d ' ' -f 3 /proc/$(cat pid)/stat", "S\n")
	s.host.RootSh(t, `pid=$(cat /srv/app/pid); : >/run/empty; mount --bind /run/empty /proc/$pid/task/$pid/syscall`)
	s.equal(sc.awaitForeground(func(f provider.Foreground) bool { return f.Group > 0 }).Waiting, false)
	_, err := sc.Signal(s.ctx(), "SIGINT")
	s.must(err)
	sc.awaitForeground(func(f provider.Foreground) bool { return f.Waiting })
}

func TestWhereATerminalComesFrom(t *testing.T) {
	t.Parallel()
	noPerl := func(kind kinds.Kind) kinds.Kind {
		kind.Config.Hide = append([]string{"perl"}, kind.Config.Hide...)
		return kind
	}
	for name, c := range map[string]struct {
		kind    kinds.Kind
		refusal string
	}{
		"busybox and dropbear need no perl": {kind: noPerl(kinds.Small)},
		"one session needs no perl, given a second connection": {
			kind: noPerl(kinds.Kind{Config: testhost.Config{SSHD: []string{"MaxSessions 1"}}})},
		"two sessions on one connection": {
			kind: kinds.Kind{Config: testhost.Config{SSHD: []string{"MaxSessions 2"}}, OneConnection: true}},
		"dropbear on one connection": {kind: kinds.Kind{Config: kinds.Small.Config, RootSetup: kinds.Busybox, OneConnection: true}},
		"an rc file that starts another shell": {
			kind: kinds.Kind{Config: testhost.Config{HomeFiles: map[string]string{".bashrc": "exec zsh -f\n"}}}},
		"one session on one connection does": {kind: noPerl(kinds.Locked), refusal: "install perl"},
		"a server that grants none":          {kind: kinds.Kind{Config: testhost.Config{SSHD: []string{"PermitTTY no"}}}, refusal: "PermitTTY"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := siteOfKind(t, c.kind)
			if c.refusal != "" {
				_, err := s.Subprocess.OpenTerminal(s.ctx(), s.command(), usualSize)
				s.fails(err, provider.Unavailable, c.refusal)
				return
			}
			sc := s.openTerminal(s.command("sh", "-c", "stty size; read -r word; echo $word$word"))
			sc.await("24 80")
			s.equal(s.run(s.command("echo", "beside it")).stdout, "beside it\n")
			sc.press("ab\r", "abab")
			sc.ends(provider.Exit{})
			sc.Close()
			s.must(s.Close())
			s.awaitTidy()
		})
	}
}

func TestAProgramIsFoundOnTheLoginPath(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".profile": "PATH=$HOME/tools:$PATH\n"}})
	s.sh("mkdir ~/tools ~/tools/folder; cd ~/tools; touch plain \"it's\"; chmod +x \"it's\"")
	for name, want := range map[string]string{"it's": "/home/dev/tools/it's", "plain": "", "folder": "", "/bin/sh": "/bin/sh", "/bin/absent": ""} {
		found, err := s.Subprocess.FindProgram(s.ctx(), s.dir.Machine, name, nil)
		s.must(err)
		s.equal(found, want)
	}
	_, err := s.Subprocess.FindProgram(s.ctx(), s.dir.Machine, "tools/plain", nil)
	s.fails(err, provider.BadInput, "relative path")
}
