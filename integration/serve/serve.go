//go:build linux

// Package serve runs `dshremote serve` and calls it as the plugin does, for tests
// and measurements that need more load than DSH would give.
package serve

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/internal/service"
	"github.com/dshremote/dshremote/provider"
)

// ErrStopped means that the service ended during a call.
var ErrStopped = errors.New("the service stopped during the call")

// Build compiles the CLI into dir as it is shipped, without the race detector.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "dshremote")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/dshremote/dshremote/cmd/dshremote").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w: %s", err, output)
	}
	return binary, nil
}

// Service is one running process. Its methods are safe for concurrent use.
type Service struct {
	process *exec.Cmd
	conn    *http.ClientConn
}

// Start runs the service with home as both HOME and DSH_HOME. The caller must Close or Kill it.
func Start(binary, home string, flags ...string) (*Service, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
	defer ours.Close()
	defer theirs.Close()

	s := &Service{process: exec.Command(binary, append([]string{"serve", "--duplex"}, flags...)...)}
	s.process.Env = []string{"HOME=" + home, "DSH_HOME=" + home, "PATH=" + os.Getenv("PATH")}
	s.process.Stdout, s.process.Stderr = theirs, os.Stderr
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Protocols:   new(http.Protocols),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.FileConn(ours) },
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	s.conn, err = transport.NewClientConn(context.Background(), "http", "dshremote:80")
	return s, err
}

// Call is one request. Its writers, which may be nil, get the answer's two streams.
type Call struct {
	Operation     string
	Arguments     map[string]any
	Body          string
	Rest          io.Reader // follows Body; may be nil
	First, Second io.Writer

	Received func() // called once a cancel would find the call
	Result   any    // a pointer, or nil
}

// Do returns ErrStopped, ctx's cause, or the service's own *provider.Error.
func (s *Service) Do(ctx context.Context, call Call) error {
	head, err := json.Marshal(call.Arguments)
	if err != nil {
		return err
	}
	var body io.Reader = strings.NewReader(string(head) + "\n" + call.Body)
	if call.Rest != nil {
		body = io.MultiReader(body, call.Rest)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://dshremote/"+call.Operation, body)
	if err != nil {
		return err
	}
	request.Header.Set("Dshremote-Version", dshremote.Version())
	response, err := s.conn.RoundTrip(request)
	if err != nil {
		return cut(ctx, err)
	}
	defer response.Body.Close()
	if call.Received != nil {
		call.Received()
	}
	return call.readFrames(ctx, bufio.NewReader(response.Body))
}

func (call Call) readFrames(ctx context.Context, frames io.Reader) error {
	var data bytes.Buffer
	for {
		var header [5]byte
		_, err := io.ReadFull(frames, header[:])
		if data.Reset(); err == nil {
			_, err = io.CopyN(&data, frames, int64(binary.BigEndian.Uint32(header[1:])))
		}
		switch kind := header[0]; {
		case err != nil:
			return cut(ctx, err)
		case kind == 'E':
			failure := new(provider.Error)
			if err := json.Unmarshal(data.Bytes(), failure); err != nil {
				return err
			}
			return failure
		case kind == 'R' && call.Result == nil:
			return nil
		case kind == 'R':
			return json.Unmarshal(data.Bytes(), call.Result)
		case kind == '1' && call.First != nil:
			_, _ = data.WriteTo(call.First)
		case kind == '2' && call.Second != nil:
			_, _ = data.WriteTo(call.Second)
		}
	}
}

func cut(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w: %w", ErrStopped, err)
}

// Usage is what the service holds of this computer.
type Usage struct {
	service.Vitals
	Descriptors int
}

// Usage collects the service's garbage first.
func (s *Service) Usage(ctx context.Context) (usage Usage, err error) {
	err = s.Do(ctx, Call{Operation: "vitals", Result: &usage.Vitals})
	open, listErr := os.ReadDir(s.proc("fd"))
	usage.Descriptors = len(open)
	return usage, errors.Join(err, listErr)
}

// PeakMemory is the most bytes that the process has had resident.
func (s *Service) PeakMemory() (int64, error) {
	status, err := os.ReadFile(s.proc("status"))
	var kibibytes int64
	for line := range strings.Lines(string(status)) {
		_, _ = fmt.Sscanf(line, "VmHWM: %d kB", &kibibytes)
	}
	return kibibytes << 10, err
}

func (s *Service) proc(name string) string {
	return filepath.Join("/proc", strconv.Itoa(s.process.Process.Pid), name)
}

// Kill gives the service no chance to tidy up.
func (s *Service) Kill() {
	_ = s.process.Process.Kill()
	_ = s.Close()
}

// Close ends the service as the end of DSH does, and waits for it.
func (s *Service) Close() error {
	_ = s.conn.Close()
	return s.process.Wait()
}
