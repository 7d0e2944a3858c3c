//go:build linux

package conformance

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
)

// shouter stands for a server on the machine, which shares this computer's network.
// It answers only at the end of its input.
type shouter struct {
	net.Listener
	port     int
	accepted atomic.Int32
}

func startShouter(t *testing.T) *shouter { return startShouterOn(t, "127.0.0.1:0") }

func startShouterOn(t *testing.T, address string) *shouter {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	server := &shouter{Listener: listener, port: listener.Addr().(*net.TCPAddr).Port}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			server.accepted.Add(1)
			go func() {
				defer conn.Close()
				heard, _ := io.ReadAll(conn)
				_, _ = io.WriteString(conn, strings.ToUpper(string(heard)))
			}()
		}
	}()
	return server
}

func shout(address, words string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(conn, words)
	_ = conn.(*net.TCPConn).CloseWrite()
	answer, err := io.ReadAll(conn)
	if err == nil && string(answer) != strings.ToUpper(words) {
		err = fmt.Errorf("the answer is %.40q", answer)
	}
	return err
}

// forward starts the CLI, and returns the address that it prints.
func (s *site) forward(ports string) (*exec.Cmd, string, *liveBuffer) {
	command, stderr := s.cliCommand("forward", "box", ports), &liveBuffer{}
	command.Stderr = stderr
	stdout, err := command.StdoutPipe()
	s.must(err)
	s.must(command.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		_ = command.Wait()
		s.t.Fatal(stderr.String())
	}
	return command, strings.TrimSpace(address), stderr
}

func awaitWords(t *testing.T, said *liveBuffer, words string) {
	t.Helper()
	testhost.Eventually(t, func() error {
		if !strings.Contains(said.String(), words) {
			return fmt.Errorf("no %q in %q", words, said.String())
		}
		return nil
	})
}

func TestAForwardIsOnLoopbackOnlyAndOutlivesItsLink(t *testing.T) {
	t.Parallel()
	for _, kind := range []kinds.Kind{kinds.Debian, kinds.Small} {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			s, server := siteOfKind(t, kind), startShouter(t)
			command, address, stderr := s.forward(fmt.Sprint("0:", server.port))
			s.must(shout(address, strings.Repeat("more than a window ", 200_000)))
			s.equal(int(server.accepted.Load()), 1)

			_, port, _ := net.SplitHostPort(address)
			number, _ := strconv.Atoi(port)
			for bound := range strings.FieldsSeq(s.here("/", fmt.Sprintf(`cat /proc/net/tcp* | awk '$4 == "0A" && $2 ~ /:%04X$/ { print substr($2, 1, length($2) - 5) }'`, number))) {
				if bound != "0100007F" && bound != "00000000000000000000000001000000" {
					t.Errorf("it listens on %s", bound)
				}
			}

			held, err := net.Dial("tcp", address)
			s.must(err)
			defer held.Close()
			s.must(shout(address, "before"))
			s.relay.Refuse()
			s.relay.Cut()
			_ = held.SetDeadline(time.Now().Add(time.Minute))
			if _, err := held.Read(make([]byte, 1)); !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, io.EOF) {
				t.Errorf("a cut connection gave %v", err)
			}
			if shout(address, "offline") == nil {
				t.Error("it answered without a link")
			}
			awaitWords(t, stderr, "refused")
			s.must(s.relay.Accept())
			s.must(shout(address, "after"))

			s.must(server.Close())
			_ = shout(address, "anyone?")
			awaitWords(t, stderr, "nothing listens there")
			s.must(command.Process.Signal(syscall.SIGINT))
			s.must(command.Wait())
		})
	}
}

func TestForwardSaysWhatIsInItsWay(t *testing.T) {
	t.Parallel()
	server := startShouter(t)
	s, port := remoteSite(t, testhost.Config{}), strconv.Itoa(server.port)
	for _, ports := range []string{"http", "0", "70000", "0.0.0.0:80:80", "80:"} {
		s.complains(1, "is not PORT or LOCALPORT:PORT", "forward", "box", ports)
	}
	s.complains(1, "cannot listen on local port "+port, "forward", "box", port)
	for _, setting := range []string{"AllowTcpForwarding no", "DisableForwarding yes", "PermitOpen localhost:1"} {
		s.must(s.host.Configure(setting))
		s.complains(1, "the server forbids port forwarding", "forward", "box", "0:"+port)
	}

	s.must(s.host.Configure("PermitOpen localhost:"+port, "MaxSessions 0"))
	command, address, stderr := s.forward("0:" + port)
	s.must(shout(address, "allowed"))
	s.prints("", "machine", "remove", "box")
	_ = shout(address, "removed")
	if command.Wait() == nil || !strings.Contains(stderr.String(), "no longer configured") {
		t.Errorf("after the machine's removal it said %q", stderr.String())
	}
}

func TestWSLNeedsAForwardOnlyToAnotherPort(t *testing.T) {
	t.Parallel()
	s, server := siteOfKind(t, kinds.Distro), startShouter(t)
	machine, err := s.Machines.ByID(s.dir.Machine)
	s.must(err)
	s.prints(fmt.Sprintf("localhost:%d\n", server.port), "forward", machine.Name, strconv.Itoa(server.port))

	forward, err := s.Forward(s.ctx(), machine.ID, 0, server.port)
	s.must(err)
	ctx, stop := context.WithCancel(s.ctx())
	served := make(chan error)
	go func() { served <- forward.Serve(ctx, nil) }()
	s.must(shout(fmt.Sprint("localhost:", forward.LocalPort), "shared"))
	stop()
	s.must(<-served)
}

func TestAForwardReachesAServerOnIPv6Only(t *testing.T) {
	t.Parallel()
	s, server := remoteSite(t, testhost.Config{}), startShouterOn(t, "[::1]:0")
	s.host.RootSh(t, "echo 127.0.0.1 localhost >/etc/hosts")
	command, address, _ := s.forward(fmt.Sprint("0:", server.port))
	s.must(shout(address, "six"))
	s.must(command.Process.Signal(syscall.SIGINT))
	_ = command.Wait()
}
