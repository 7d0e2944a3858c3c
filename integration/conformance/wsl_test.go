//go:build linux

package conformance

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

// windows is the computer whose wsl.exe is on PATH. Each test has a distribution of its own there.
var windows *fakewsl.Computer

func installWSL(dir string) {
	var err error
	if windows, err = fakewsl.Start(fakewsl.Habits{Old: true}); err == nil {
		err = errors.Join(windows.Install(dir, "linux"), os.Setenv("PATH", dir+":"+os.Getenv("PATH")))
	}
	if err != nil {
		panic(err)
	}
}

// distro is a site in a WSL distribution.
type distro struct {
	*site
	*fakewsl.Distro
	name string
}

func newDistro(t *testing.T, kind kinds.Kind) distro {
	s := &site{t: t, stateDir: filepath.Join(t.TempDir(), "dshremote"), host: testhost.New(t, kind.Config)}
	s.host.RootSh(t, kind.RootSetup)
	d := distro{site: s, name: "Ubuntu-" + rand.Text()[:6]}
	d.Distro = windows.Add(d.name, s.host.Machine)
	s.open(dshremote.Options{WarmShells: 2})
	machine, err := s.Machines.Add(machines.Machine{Name: "box", Destination: "wsl:" + d.name})
	s.must(err)
	s.dir = provider.Place{Machine: machine.ID, Path: testhost.Project}
	return d
}

func distroSite(t *testing.T, kind kinds.Kind) *site { return newDistro(t, kind).site }

func (d distro) awaitStopped() {
	d.t.Helper()
	testhost.Eventually(d.t, func() error {
		if d.Running() {
			return errors.New("the distribution is still up")
		}
		return nil
	})
}

func TestDistributionsAreListedInAnyEncodingAndNoneIsStarted(t *testing.T) {
	t.Parallel()
	machine := testhost.New(t, testhost.Config{}).Machine
	for _, habits := range []fakewsl.Habits{{}, {BOM: true}, {Old: true}, {Old: true, BOM: true}} {
		s, dir := localSite(t), t.TempDir()
		computer := fakewsl.New(t, habits, dir, "linux")
		cli := func(args ...string) string {
			command := s.cliCommand(args...)
			command.Env = append(command.Env, "PATH="+dir)
			output, _ := command.CombinedOutput()
			return string(output)
		}
		s.equal(cli("machine", "distros", "--json"), "[]\n")
		for _, name := range []string{"Ubuntu-24.04", "docker-desktop", "Debian"} {
			computer.Add(name, machine)
		}
		s.equal(cli("machine", "distros"), "DESTINATION       STATE\nwsl:Ubuntu-24.04  stopped, default\nwsl:Debian        stopped\n")
		s.equal(computer.Starts(), 0)

		s.equal(cli("exec", `\\wsl$\debian\srv\app`, "--", "pwd"), "/srv/app\n")
		s.equal(cli("machine", "distros"), "DESTINATION       STATE\nwsl:Ubuntu-24.04  stopped, default\nwsl:Debian        running\n")
		cli("machine", "add", "gone", "wsl:Gone")
		if said := cli("ls", "gone:/"); !strings.Contains(said, `"不存在具有所提供名称的分发。 错误代码: Wsl/Service/WSL_E_DISTRO_NOT_FOUND": `+"`dshremote machine distros`") {
			t.Errorf("with %+v, a missing distribution gave: %s", habits, said)
		}
	}
}

func TestTheCLIWorksInADistribution(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Distro)
	d.sh(`mkdir 'a "b $(x)'; echo 'export FROM_RC=yes' >~/.bashrc; echo '. ~/.bashrc' >~/.profile`)
	d.prints("/srv/app/a \"b $(x)\n", "exec", `box:/srv/app/a "b $(x)`, "--", "pwd")
	d.prints(d.name+" /bin/bash /home/dev yes\n", "bash", "box:", "echo $DSH_WSL_DISTRO $DSH_WSL_SHELL $DSH_WSL_HOME $FROM_RC")
	d.complains(67, "", "bash", "box:", "exit 67")
	d.complains(87, "", "bash", "box:", "exit 87")
	d.complains(1, "No such device", "bash", "box:", "true </dev/tty")

	shared := d.cliCommand("bash", "box:", "echo ${PLAIN-absent}")
	shared.Env = append(shared.Env, "PLAIN=local", "WSLENV=PLAIN")
	output, err := shared.Output()
	d.must(err)
	d.equal(string(output), "absent\n")

	d.cli(0, "", "machine", "add", "second", "wsl:other@"+d.name)
	d.prints("other\n", "exec", "second:", "--", "id", "-un")
	d.cli(0, "", "machine", "edit", "second", "wsl:nobody-here@"+d.name)
	d.complains(255, "name an existing user", "exec", "second:", "--", "true")
	d.complains(1, "without SSH", "machine", "edit", "second", "--password")
	d.complains(1, "without SSH", "machine", "add", "hop", "host", "--jump", "wsl:"+d.name)
	d.complains(1, "without SSH", "machine", "trust", "box")

	var report struct{ Facts provider.Facts }
	stdout, _ := d.cli(0, "", "machine", "test", "box", "--json")
	d.must(json.Unmarshal([]byte(stdout), &report))
	d.equal(report.Facts.WSL.AutomountRoot, "/mnt")
}

func TestWindowsPathsLeadIntoTheDistribution(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Kind{RootSetup: fakewsl.Drives("/mnt/win")})
	for name, want := range map[string]string{
		`\\wsl.localhost\` + d.name + `\home\dev\a b`: "/home/dev/a b",
		`\\WSL$\` + strings.ToLower(d.name):           "/",
		`//wsl$/` + d.name + `/etc/../../srv`:         "/srv",
		`\\?\UNC\wsl.localhost\` + d.name + `\srv\`:   "/srv",

		`C:\work\a.txt`: "/mnt/win/c/work/a.txt", `c:/work`: "/mnt/win/c/work", `C:`: "/mnt/win/c", `C:\..\..`: "/mnt/win/c", `\\?\C:\x`: "/mnt/win/c/x",
		`~`: "/home/dev", `~/x`: "/home/dev/x",
		`/mnt/c/x`: "/mnt/c/x", `/c/x`: "/c/x", `a:b`: "/srv/app/a:b", `a\b`: `/srv/app/a\b`, `~x`: "/srv/app/~x",
	} {
		place, err := d.Join(d.dir, name)
		d.must(err)
		d.equal(name+" is "+place.Path, name+" is "+want)
	}
	refuses := func(name string, code provider.Code, words string) {
		t.Helper()
		_, err := d.Join(d.dir, name)
		d.fails(err, code, words)
	}
	refuses(`\\wsl$\Debian\home`, provider.OtherMachine, "distribution Debian")
	refuses(`\\nas\share\x`, provider.BadInput, "network path")
	d.host.RootSh(t, "mkdir /mnt/win/d")
	refuses(`D:\backup`, provider.NotFound, "D: is not mounted at /mnt/win/d")

	d.sh("mkdir /mnt/win/c/work; echo needle >/mnt/win/c/work/f; ln -s /mnt/win/c/work link")
	d.prints("f:1:needle\n", "grep", "needle", `box:C:\work`)
	for name, want := range map[string]string{
		"link/f": `C:\work\f`, "/mnt/win/c": `C:\`, "/mnt/win": `\\wsl.localhost\` + d.name + `\mnt\win`, "a b": `\\wsl.localhost\` + d.name + `\srv\app\a b`,
	} {
		got, err := d.WindowsPath(d.ctx(), d.file(name).Place)
		d.must(err)
		d.equal(got, want)
	}
	_, err := d.WindowsPath(d.ctx(), d.file(`a\b`).Place)
	d.fails(err, provider.BadInput, "Windows has no name")

	byShare, _ := d.cli(0, "", "workspace", "add", `\\wsl.localhost\`+d.name+`\srv\app\link`)
	d.prints(byShare, "workspace", "add", `box:C:\work`)

	d.host.RootSh(t, "rm /usr/bin/wslpath") // as with automount off
	d.complains(1, "mounts no Windows drive", "read", `box:C:\work\f`)
	d.cli(0, "", "machine", "edit", "box", "--automount-root", "/mnt/win/")
	d.prints("needle\n", "read", `box:C:\work\f`)
}

// askWindows does what WSL's launcher of Windows programs does first.
const askWindows = `perl -MIO::Socket::UNIX -e 'print IO::Socket::UNIX->new("/run/WSL/1_interop") ? "started" : "blocked"'`

func TestAConfinedCommandStartsNoWindowsProgramOrTheSandboxSaysSo(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Distro)
	interop, err := net.Listen("unix", d.host.Path("/run/WSL/1_interop"))
	d.must(err)
	defer interop.Close()
	d.host.RootSh(t, "chmod 777 /run/WSL/1_interop")
	d.prints("started", "bash", "box:/srv/app", askWindows)
	d.prints("blocked", "bash", "box:/srv/app", askWindows, "--mode", "read-only")
	d.prints("blocked", "bash", "box:/", askWindows, "--mode", "workspace-write")
	d.complains(1, "denied under read-only", "bash", "box:/srv/app", "touch /run/WSL/x", "--mode", "read-only")
	d.complains(1, "denied under workspace-write", "bash", "box:/srv/app", "touch /mnt/c/x", "--mode", "workspace-write")

	d.host.RootSh(t, "rm /usr/bin/bwrap")
	facts, err := d.Prepare(d.ctx(), d.dir.Machine, false)
	d.must(err)
	d.equal(facts.Confinement.Sandbox.Name+" "+facts.Confinement.Sandbox.Enforcement, "Landlock partial")
	d.host.RootSh(t, "rm /usr/bin/perl")
	d.complains(255, "cannot be enforced", "bash", "box:/srv/app", "touch x", "--mode", "read-only")
}

func TestADistributionIsHeldUpOnlyWhileItIsUsed(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Distro)
	d.open(dshremote.Options{WarmShells: 2, DistroLinger: 100 * time.Millisecond})
	d.StopWhenIdle(time.Second)
	// Both waits outlast our lingering and the distribution's own.
	d.equal(d.run(d.command("sh", "-c", "sleep 3; echo quiet")).stdout, "quiet\n")
	d.must(d.run(d.command("sh", "-c", "(sleep 3; echo background >f) >/dev/null 2>&1 &")).err)
	d.awaitStopped()
	d.equal(d.run(d.command("cat", "f")).stdout, "background\n")
}

func TestAQuietTerminalHoldsItsDistributionUp(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Distro)
	d.open(dshremote.Options{DistroLinger: 100 * time.Millisecond})
	sc := d.openTerminal(d.interactive())
	sc.await("ready> ")
	d.StopWhenIdle(time.Second)
	sc.press("sleep 3; echo $DSH_WSL_HOME $PWD; exit 87\r", "/home/dev /srv/app")
	sc.ends(provider.Exit{Code: 87})
	sc.Close()
	d.awaitStopped()
}

func TestWorkGoesOnAfterADistributionWasTerminated(t *testing.T) {
	t.Parallel()
	d := newDistro(t, kinds.Distro)
	job := d.start(d.ctx(), d.command("bash", "-c", "echo run >>runs; echo ready; exec sleep 600"))
	job.awaitOutput("ready")
	d.Terminate()
	if got := job.wait(); got.err == nil && got.Signal == "" {
		t.Errorf("the command ended with %+v", got.Exit)
	}
	d.equal(d.run(d.command("cat", "runs")).stdout, "run\n")

	d.StopWhenIdle(time.Millisecond)
	d.cli(0, "", "machine", "remove", "box")
	d.awaitStopped()
}

func TestFileWorkStartsNoFurtherWslExe(t *testing.T) {
	// Not parallel, since the count is the whole computer's.
	d := newDistro(t, kinds.Distro)
	d.open(dshremote.Options{})
	_, err := d.Prepare(d.ctx(), d.dir.Machine, false)
	d.must(err)
	before := windows.Starts()
	for n := range 20 {
		_, err := d.write(fmt.Sprint(n), "text", provider.Guard{})
		d.must(err)
		d.version(fmt.Sprint(n))
	}
	d.equal(windows.Starts(), before)
}
