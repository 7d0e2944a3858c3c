//go:build unix

package embedded

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// grace is how long a command may outlive the server, and its children its output.
const grace = 2 * time.Second

// session serves the first exec or SFTP request of a channel (RFC 4254, section 6.5).
func (s *Server) session(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	for request := range requests {
		var payload struct{ Text string }
		wellFormed := ssh.Unmarshal(request.Payload, &payload) == nil
		isExec := wellFormed && request.Type == "exec"
		isSFTP := wellFormed && request.Type == "subsystem" && payload.Text == "sftp"
		_ = request.Reply(isExec || isSFTP, nil)
		if !isExec && !isSFTP {
			continue
		}
		s.running.Go(func() { ssh.DiscardRequests(requests) })
		if isExec {
			s.exec(ctx, channel, payload.Text)
		} else if server, err := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(s.home)); err == nil {
			_ = server.Serve() // it ends when the client goes
		}
		return
	}
}

func (s *Server) exec(ctx context.Context, channel ssh.Channel, command string) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir = s.home
	cmd.Env = []string{"HOME=" + s.home, "SHELL=/bin/sh", "PATH=" + os.Getenv("PATH")}
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // as under sshd
	// As under sshd, a command learns of a lost client by the end of its stdin.
	cmd.Cancel, cmd.WaitDelay = nil, grace
	stdin, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	s.running.Go(func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	})
	_ = cmd.Wait()
	_ = channel.CloseWrite()
	reportExit(channel, cmd.ProcessState)
}

// reportExit follows RFC 4254, section 6.10.
func reportExit(channel ssh.Channel, state *os.ProcessState) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		_, _ = channel.SendRequest("exit-signal", false, ssh.Marshal(struct {
			Signal            string
			CoreDumped        bool
			Message, Language string
		}{Signal: strings.TrimPrefix(unix.SignalName(status.Signal()), "SIG"), CoreDumped: status.CoreDump()}))
		return
	}
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(state.ExitCode())}))
}
