package timing

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

// RTT is the round-trip time at which most work is timed.
const RTT = 40 * time.Millisecond

// Program is what `make build` leaves, as seen from the top folder.
const Program = "bin/dshremote"

// Algorithms are left at ssh's defaults.
const hostBlock = `Host %s
 HostName %s
 Port %s
 User %s
 IdentityFile %s
 IdentityAgent none
 UserKnownHostsFile %s
 StrictHostKeyChecking accept-new
 LogLevel error
`

// Lab owns a benchmark's machines, links and clients.
type Lab struct {
	// Dir is a scratch folder, and the DSH_HOME of Client and CLI.
	Dir string
	// Client knows every route. It keeps as many warm shells as the service does.
	Client *dshremote.Client

	closers []func()
}

// Main runs a benchmark in a new lab, and exits with status 1 if it fails.
func Main(benchmark func(*Lab) error) {
	if err := inLab(benchmark); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(1)
	}
}

func inLab(benchmark func(*Lab) error) error {
	dir, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := &Lab{Dir: dir, Client: dshremote.Open(dshremote.Options{StateDir: filepath.Join(dir, "dshremote"), WarmShells: 3})}
	defer func() {
		_ = l.Client.Close() // First, as it tidies up on the machines.
		for _, closer := range slices.Backward(l.closers) {
			closer()
		}
	}()
	return benchmark(l)
}

// Defer calls closer when the benchmark ends, the latest first.
func (l *Lab) Defer(closer func()) { l.closers = append(l.closers, closer) }

// SSHConfig is a file with an alias for each route.
func (l *Lab) SSHConfig() string { return filepath.Join(l.Dir, "ssh_config") }

// Route is a way to a machine, which ssh, the Client and the CLI all know by its name.
type Route struct {
	*testhost.Host
	// Record is the machine as the Client knows it.
	Record machines.Machine
	// Addr leads to the machine with the route's delay.
	Addr string

	lab *Lab
}

// Start boots a machine, runs setup in its project folder, and returns a route to it.
func (l *Lab) Start(name string, rtt time.Duration, config testhost.Config, setup string) (*Route, error) {
	host, err := testhost.Start(config)
	if err != nil {
		return nil, err
	}
	l.Defer(host.Close)
	if _, err := host.Run(testhost.User, setup); err != nil {
		return nil, err
	}
	return l.Route(name, rtt, host)
}

// Route adds a way to host, with further lines of ssh_config. Without a delay it has no relay.
func (l *Lab) Route(name string, rtt time.Duration, host *testhost.Host, settings ...string) (*Route, error) {
	r := &Route{Host: host, Addr: host.Addr, lab: l}
	if rtt > 0 {
		relay, err := testhost.StartRelay(host.Addr, rtt)
		if err != nil {
			return nil, err
		}
		l.Defer(relay.Close)
		r.Addr = relay.Addr
	}
	address, port, _ := net.SplitHostPort(r.Addr)
	config, _ := os.ReadFile(l.SSHConfig()) // It is absent at first.
	config = fmt.Appendf(config, hostBlock, name, address, port, host.Login, host.IdentityFile, filepath.Join(l.Dir, "known_hosts"))
	for _, setting := range settings {
		config = fmt.Appendln(config, "", setting)
	}
	err := os.WriteFile(l.SSHConfig(), config, 0o600)
	if err == nil {
		r.Record, err = l.Client.Machines.Add(machines.Machine{Name: name, Destination: name, SSHConfig: l.SSHConfig()})
	}
	return r, err
}

// Place is a path on the machine, for the Client.
func (r *Route) Place(path string) provider.Place {
	return provider.Place{Machine: r.Record.ID, Path: path}
}

// SSH runs a line with OpenSSH's client, which logs in for it.
func (r *Route) SSH(line string) *exec.Cmd { return r.ssh(line) }

func (r *Route) ssh(args ...string) *exec.Cmd {
	return exec.Command("ssh", append([]string{"-F", r.lab.SSHConfig(), r.Record.Name}, args...)...)
}

// Master starts a ControlMaster, and returns the SSH that goes through it.
func (r *Route) Master() (func(line string) *exec.Cmd, error) {
	socket := "-S" + filepath.Join(r.lab.Dir, r.Record.Name+".socket")
	if err := r.ssh(socket, "-MNf").Run(); err != nil {
		return nil, fmt.Errorf("start ssh's ControlMaster: %w", err)
	}
	r.lab.Defer(func() { _ = r.ssh(socket, "-O", "exit").Run() })
	// Without the master, ssh would quietly log in by itself.
	return func(line string) *exec.Cmd { return r.ssh(socket, "-oProxyCommand=false", line) }, nil
}

// CLI runs Program with the Client's machines.
func (l *Lab) CLI(args ...string) *exec.Cmd {
	cmd := exec.Command(Program, args...)
	cmd.Env = append(os.Environ(), "DSH_HOME="+l.Dir)
	return cmd
}

// Ripgrep returns the rg that DSH ships, for [testhost.Config.Programs].
func (l *Lab) Ripgrep() (string, error) {
	local, err := dsh.Local(l.Dir)
	if err != nil {
		return "", err
	}
	rg, err := os.ReadFile(filepath.Join(local.ProgramFolders()[0], "rg"))
	return string(rg), err
}

// Output times a program, and returns its stdout. An error holds its stderr.
func Output(cmd *exec.Cmd) (stdout []byte, took time.Duration, err error) {
	took, err = Time(func() (err error) {
		stdout, err = cmd.Output()
		return err
	})
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(failed.Stderr))
	}
	return stdout, took, err
}
