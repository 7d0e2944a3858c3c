//go:build linux

// Package fakewsl stands in for WSL, which cannot run here. Its distributions are
// test machines, and its wsl.exe has the awkward habits that the real one's source
// and documentation describe:
//
//   - Its own text is UTF-16 unless WSL_UTF8 is 1, is translated, and ends its lines in CR CR LF.
//   - Its errors go to stdout, and its warnings to stderr.
//   - It takes a child's statuses 67 and 87 for errors of its own.
//   - It is slow to start, and slower to boot a stopped distribution.
//   - Its child has a controlling terminal, which hangs up when wsl.exe is killed.
//   - The streams are shut when that child exits, whoever else holds them.
//   - A distribution to which nothing is attached stops, with all that runs in it, if a test asks.
package fakewsl

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
)

// Habits tell versions and languages of wsl.exe apart.
type Habits struct {
	// Old does not know WSL_UTF8, and fails where it has nothing to list.
	Old bool
	// BOM puts a byte-order mark before its text.
	BOM bool
}

// Computer is a Windows computer's WSL. It is safe for concurrent use.
type Computer struct {
	habits   Habits
	token    string
	listener net.Listener

	mu      sync.Mutex
	distros []*Distro // the default one first
	starts  int
}

// Start starts a computer with no distribution. The caller must close it.
func Start(habits Habits) (*Computer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c := &Computer{habits: habits, token: rand.Text(), listener: listener}
	go func() {
		for {
			control, err := listener.Accept()
			if err != nil {
				return
			}
			go c.serve(control)
		}
	}()
	return c, nil
}

// Close refuses further runs of wsl.exe.
func (c *Computer) Close() { _ = c.listener.Close() }

// New is Start and Install for a test.
func New(tb testing.TB, habits Habits, dir, goos string) *Computer {
	tb.Helper()
	c, err := Start(habits)
	if err == nil {
		tb.Cleanup(c.Close)
		err = c.Install(dir, goos)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Starts counts the commands that wsl.exe has been asked to run.
func (c *Computer) Starts() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.starts
}

var programs sync.Map // by GOOS

// Install puts this computer's wsl.exe, built for an operating system, into a folder.
func (c *Computer) Install(dir, goos string) error {
	once, _ := programs.LoadOrStore(goos, sync.OnceValues(func() ([]byte, error) { return build(goos) }))
	program, err := once.(func() ([]byte, error))()
	if err == nil {
		err = writeProgram(filepath.Join(dir, "wsl.exe"), program)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "wsl.exe.contact"), []byte(c.listener.Addr().String()+" "+c.token), 0o644)
	}
	return err
}

func build(goos string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "fakewsl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir+"/wsl.exe", "github.com/dshremote/dshremote/integration/fakewsl/wslexe")
	cmd.Env = append(slices.Clone(buildEnvironment), "GOOS="+goos)
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, errors.Join(err, errors.New(string(output)))
	}
	return os.ReadFile(dir + "/wsl.exe")
}

// buildEnvironment is taken before any test moves HOME, and Go's caches with it.
var buildEnvironment = os.Environ()

// writeProgram holds off forks, whose copy of the open file would make it "busy".
func writeProgram(name string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, content, 0o755)
}

// call is one run of wsl.exe.
type call struct {
	Token     string
	Args, Env []string

	habits                Habits
	stdin, stdout, stderr net.Conn
	killed                chan struct{}
}

func (c *Computer) serve(control net.Conn) {
	defer control.Close()
	run := &call{habits: c.habits, killed: make(chan struct{})}
	if json.NewDecoder(control).Decode(run) != nil || run.Token != c.token {
		return
	}
	streams, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, control)
		close(run.killed)
		_ = streams.Close()
	}()
	answers := json.NewEncoder(control)
	_ = answers.Encode(streams.Addr().String())
	for _, stream := range []*net.Conn{&run.stdin, &run.stdout, &run.stderr} {
		if *stream, err = streams.Accept(); err != nil {
			return
		}
		defer (*stream).Close()
	}
	_ = answers.Encode(c.interpret(run))
}
