//go:build linux

package fakewsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/dshremote/dshremote/integration/testhost"
)

// Drives is a script for root that gives a machine a drive C under an automount
// root, and a wslpath that says so. Beside another root, /mnt/c stays as an empty folder.
func Drives(root string) string {
	return strings.ReplaceAll(`mount -t tmpfs -o mode=755 tmpfs /mnt; mkdir -p /mnt/c /mnt/d ROOT/c /run/WSL
		mount -t tmpfs -o mode=777 tmpfs ROOT/c
		printf '#!/bin/sh\n[ "$*" = "-u C:/" ] && echo ROOT/c/\n' >/usr/bin/wslpath; chmod 755 /usr/bin/wslpath
	`, "ROOT", root)
}

// Distro is an installed distribution. Its default user is [testhost.User].
type Distro struct {
	name    string
	machine *testhost.Machine

	mu          sync.Mutex
	running     bool
	attached    int
	idle        *time.Timer
	idleTimeout time.Duration
}

// Add installs a machine as a distribution, which is stopped. The first is the default one.
func (c *Computer) Add(name string, machine *testhost.Machine) *Distro {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := &Distro{name: name, machine: machine}
	c.distros = append(c.distros, d)
	return d
}

// Running reports whether the distribution is up.
func (d *Distro) Running() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.running
}

// StopWhenIdle terminates the distribution whenever nothing has been attached for so
// long. That is not the default, since it would also end what a test runs there itself.
func (d *Distro) StopWhenIdle(timeout time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idleTimeout = timeout
}

// Terminate is `wsl --terminate`: the default user's processes end, and the machine's memory is cleared.
func (d *Distro) Terminate() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopLocked()
}

func (d *Distro) stopLocked() {
	d.running = false
	for left, _ := d.machine.Processes(testhost.User); len(left) > 0; left, _ = d.machine.Processes(testhost.User) {
		script := "kill -KILL"
		for _, process := range left {
			script += fmt.Sprint(" ", process.PID)
		}
		_, _ = d.machine.Run(testhost.Root, script) // Some have ended by now.
	}
	_, _ = d.machine.Run(testhost.Root, "rm -rf /dev/shm/*")
}

func (d *Distro) attach() (detach func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.running {
		time.Sleep(bootTime)
	}
	if d.idle != nil {
		d.idle.Stop()
	}
	d.running = true
	d.attached++
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.attached--; d.attached > 0 || d.idleTimeout == 0 {
			return
		}
		d.idle = time.AfterFunc(d.idleTimeout, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.attached == 0 {
				d.stopLocked()
			}
		})
	}
}

// run returns the first child's status as WSL's init reports it.
func (d *Distro) run(run *call, user string, argv []string) int {
	defer d.attach()()
	user = cmp.Or(user, testhost.User)
	passwd, _ := d.machine.ReadFile("/etc/passwd")
	_, entry, known := strings.Cut("\n"+passwd, "\n"+user+":")
	if !known {
		return 67
	}
	entry, _, _ = strings.Cut(entry, "\n")

	cmd := d.machine.Command(context.Background(), user, append([]string{"/bin/sh", "-c", `exec "$@" 3<&-`, "sh"}, argv...)...)
	cmd.Env = append(cmd.Env, "WSL_DISTRO_NAME="+d.name, "SHELL="+entry[strings.LastIndex(entry, ":")+1:])
	cmd.Env = append(cmd.Env, run.crossing()...)
	keyboard, terminal, err := openTerminal()
	stdin, feeder, stdinErr := os.Pipe()
	stdout, stdoutEnd, stdoutErr := os.Pipe()
	stderr, stderrEnd, stderrErr := os.Pipe()
	defer closeAll(keyboard, feeder, stdout, stderr)
	if err = errors.Join(err, stdinErr, stdoutErr, stderrErr); err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdin, stdoutEnd, stderrEnd, []*os.File{terminal}
		cmd.SysProcAttr.Setctty, cmd.SysProcAttr.Ctty = true, 3
		err = cmd.Start()
	}
	if closeAll(terminal, stdin, stdoutEnd, stderrEnd); err != nil {
		return run.fail(err.Error(), "Wsl/Service/CreateInstance/E_FAIL")
	}

	go func() {
		_, _ = io.Copy(struct{ io.Writer }{feeder}, run.stdin)
		_ = feeder.Close()
	}()
	var relays sync.WaitGroup
	relays.Go(func() { relay(run.stdout, stdout) })
	relays.Go(func() { relay(run.stderr, stderr) })
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
		_, _ = stdout.SetReadDeadline(time.Now()), stderr.SetReadDeadline(time.Now())
		relays.Wait()
	}()
	select {
	case <-run.killed:
		return ownFailure
	case <-exited:
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return int(status)
	}
	return cmd.ProcessState.ExitCode()
}

// relay copies until the pipe's deadline, and then only what it already holds.
func relay(to net.Conn, from *os.File) {
	_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
	if raw, err := from.SyscallConn(); err == nil {
		rest, count := make([]byte, 1<<20), 0
		_ = raw.Control(func(fd uintptr) { count, _ = unix.Read(int(fd), rest) })
		_, _ = to.Write(rest[:max(count, 0)])
	}
}

func openTerminal() (keyboard, terminal *os.File, err error) {
	if keyboard, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)); err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	return keyboard, terminal, err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
