package jumphost

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	stderrKept = 2048
	exitGrace  = time.Second
)

// Proxy is a connection over the stdin and stdout of a ProxyCommand.
type Proxy struct {
	net.Conn
	stop   context.CancelFunc
	exited chan struct{}

	stderr tail
	status error // Set before exited is closed.
}

// Command starts a ProxyCommand, whose tokens are already expanded.
func Command(line string) (*Proxy, error) {
	ctx, stop := context.WithCancel(context.Background())
	proxy := &Proxy{stop: stop, exited: make(chan struct{})}
	command := shellCommand(ctx, line)
	command.Stderr = &proxy.stderr
	command.WaitDelay = exitGrace

	// Not StdoutPipe, which Wait would close with the last bytes unread.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		stop()
		return nil, err
	}
	command.Stdout = childStdout
	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	_ = childStdout.Close()
	if err != nil {
		stop()
		return nil, errors.Join(fmt.Errorf("cannot start the ProxyCommand: %w", err), stdout.Close())
	}

	proxy.Conn = bridge(stdout, stdin)
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	go func() {
		defer close(proxy.exited)
		if err := command.Wait(); command.ProcessState != nil && command.ProcessState.ExitCode() > 0 {
			proxy.status = err
		}
	}()
	return proxy, nil
}

// Close ends the command and waits for it.
func (p *Proxy) Close() error {
	err := p.Conn.Close()
	p.stop()
	<-p.exited
	return err
}

// Complaint closes the connection and returns the end of the command's stderr
// and its exit status, as far as it gave them. The text is not sanitised.
func (p *Proxy) Complaint() string {
	_ = p.Close()
	complaint := strings.TrimSpace(p.stderr.String())
	if p.status != nil {
		complaint = strings.TrimSpace(fmt.Sprintf("%s (%v)", complaint, p.status))
	}
	return complaint
}

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-stderrKept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
