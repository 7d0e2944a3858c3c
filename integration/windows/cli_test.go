//go:build linux

package windows

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/fakewsl"
	"github.com/dshremote/dshremote/integration/testhost"
)

func (d *desk) addBox() *testhost.Host {
	host := testhost.New(d.t, testhost.Config{})
	d.prints("", "machine", "add", "box", host.Dest(), "--identity", onWindows(host.IdentityFile))
	return host
}

func TestFilesAndCommandsWorkOverSSH(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	host := d.addBox()
	anchor := d.addWorkspace("box:/srv/app")

	content := strings.Repeat("one\r\ntwo\n\x00\x1a\xff", 200_000)
	d.cli(0, content, "write", anchor+`\sub\file`)
	if stored, _ := host.ReadFile("/srv/app/sub/file"); stored != content {
		t.Errorf("the machine has %d other bytes", len(stored))
	}
	d.prints(content, "read", "box:/srv/app/sub/file")
	d.prints("/srv/app/sub\n", "exec", strings.ToUpper(anchor[:6])+anchor[6:]+`\sub`, "--", "pwd")
	if stdout, stderr := d.cli(7, "input", "bash", anchor, `cat; echo "$(hostname)" 项目 >&2; exit 7`); stdout+stderr != "inputfar 项目\n" {
		t.Errorf("the script printed %q and %q", stdout, stderr)
	}

	host.RootSh(t, `mkdir -m 777 /srv/c; echo needle >'/srv/c/a:b\c'`)
	d.prints("needle\n", "read", `box:/srv/c/a:b\c`)
	d.prints("a:b\\c:1:needle\n", "grep", "needle", "box:/srv/c")
	d.complains(255, `"/c/missing" on machine box: it does not exist`, "exec", "box:/c/missing", "--", "true")
	d.complains(1, "give NAME:PATH", "ls", `C:\windows`)
	d.complains(1, "Windows drive", "machine", "add", "c", "host")

	// Wine shows a folder's access list as its mode, with the system as the group.
	if info, err := os.Stat(filepath.Join(d.home, "dshremote")); err != nil || info.Mode()&0o007 != 0 {
		t.Errorf("the state folder is not private: %+v, %v", info, err)
	}
}

func TestFoldersAreCopiedBothWays(t *testing.T) {
	t.Parallel()
	d, local := newDesk(t), t.TempDir()
	host := d.addBox()
	host.Sh(t, `mkdir -p tree/sub odd; echo text >tree/sub/f; echo out >'odd/..\escaped'`)
	d.cli(0, "", "cp", "-r", "box:/srv/app/tree", onWindows(local+"/copy"))
	d.cli(0, "", "cp", "-r", onWindows(local+"/copy"), "box:/srv/app/back")
	d.cli(0, "", "cp", onWindows(local+"/copy/sub/f"), "box:/srv/app")
	if got := host.Sh(t, "cat back/sub/f f; stat -c %a back/sub back/sub/f f"); got != "text\ntext\n755\n644\n644\n" {
		t.Errorf("the copies are %q", got)
	}
	d.complains(1, "escaped", "cp", "-r", "box:/srv/app/odd", onWindows(local+"/odd"))
	if _, err := os.Stat(local + "/escaped"); err == nil {
		t.Error("a backslash in a name led out of the folder")
	}
}

func TestNamesThatWindowsForbidsOrConfusesGetAnchorsOfTheirOwn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	host := d.addBox()
	folders := []string{"App", "app", "APP/sub", "é", "É", `a:b\c?`, "nul", "dot."}
	anchors := map[string]string{}
	for _, folder := range folders {
		if err := host.WriteFile(testhost.User, "/srv/app/"+folder+"/name", folder, 0o644); err != nil {
			t.Fatal(err)
		}
		anchors[folder] = d.addWorkspace("box:/srv/app/" + folder)
	}
	d.prints("", "workspace", "remove", "box:/srv/app/App")
	if again := d.addWorkspace("box:/srv/app/app"); again != anchors["app"] {
		t.Errorf("the anchor %s became %s", anchors["app"], again)
	}
	for _, folder := range folders[1:] {
		d.prints(folder, "read", anchors[folder]+`\name`)
	}
}

func TestTheAgentIsFoundOnItsPipe(t *testing.T) {
	// Not parallel: every desk would see this agent.
	d := newDesk(t)
	host := testhost.New(t, testhost.Config{})
	agent := d.command("helper.exe", "agent", onWindows(host.IdentityFile))
	lifeline, _ := agent.StdinPipe()
	said, _ := agent.StdoutPipe()
	agent.Stderr = t.Output()
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = lifeline.Close(), agent.Wait() }()
	if _, err := bufio.NewReader(said).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	d.prints("", "machine", "add", "box", host.Dest())
	d.prints("dev\n", "exec", "box:", "--", "id", "-un")
}

func TestAPasswordIsKeptInTheCredentialStore(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	host := testhost.New(t, testhost.Config{Password: "correct horse", SSHD: []string{"PasswordAuthentication yes"}})
	add := []string{"machine", "add", "box", host.Dest(), "--password", "--remember"}
	whoami := []string{"exec", "box:", "--", "id", "-un"}
	d.prints("", add...)
	d.env = []string{"SSH_ASKPASS=" + onWindows(scratch+"/helper.exe"), "ANSWER=correct horse"}
	d.prints("dev\n", whoami...)
	d.env = nil
	d.prints("dev\n", whoami...)

	d.prints("", "machine", "remove", "box")
	d.prints("", add...)
	d.complains(255, "no terminal", whoami...)
}

func TestADistributionIsReachedThroughWslExe(t *testing.T) {
	t.Parallel()
	d, system := newDesk(t), t.TempDir()
	machine := testhost.New(t, testhost.Config{}).Machine
	machine.RootSh(t, fakewsl.Drives("/mnt"))
	fakewsl.New(t, fakewsl.Habits{Old: true}, system, "windows").Add("Ubuntu", machine)
	d.env = []string{"WINEPATH=" + onWindows(system)}
	d.register(wslKeys...)

	d.prints("DESTINATION  STATE\nwsl:Ubuntu   stopped, default\n", "machine", "distros")
	anchor := d.addWorkspace(`\\wsl.localhost\Ubuntu\srv\app`)
	d.prints("Ubuntu /srv/app\n", "bash", anchor, `echo "$DSH_WSL_DISTRO" "$PWD"`)
	d.cli(0, "on the drive", "write", `ubuntu:C:\work\note`)
	d.prints("on the drive", "read", `\\wsl$\Ubuntu\mnt\c\work\note`)
}

func TestWslExeIsLeftAloneOnAWindowsWithoutWSL(t *testing.T) {
	// Not parallel: every desk has the same registry.
	d, system := newDesk(t), t.TempDir()
	fakewsl.New(t, fakewsl.Habits{}, system, "windows").Add("Ubuntu", nil) // It would name this one if it were asked.
	d.env = []string{"WINEPATH=" + onWindows(system)}
	d.prints("", "machine", "add", "ubuntu", "wsl:Ubuntu")
	for _, missing := range wslKeys {
		d.register(wslKeys...)
		d.reg("delete", missing)
		d.prints("[]\n", "machine", "distros", "--json")
	}
	d.complains(255, "wsl --install", "exec", "ubuntu:", "--", "true")
}
