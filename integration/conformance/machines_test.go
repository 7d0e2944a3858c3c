//go:build linux

package conformance

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// basics checks a large save, a read and a script, and returns what the script printed.
func (s *site) basics(script string) string {
	s.t.Helper()
	content := noise(1<<20 + 5)
	_, err := s.write("f", content, provider.Guard{})
	s.must(err)
	read, err := s.FS.ReadBytes(s.ctx(), s.file("f"), 2<<20)
	s.must(err)
	s.equal(string(read), content)
	s.equal(s.sh("wc -c <f"), fmt.Sprintln(len(content)))

	var stdout, stderr bytes.Buffer
	command := s.command()
	command.Stdout, command.Stderr = &stdout, &stderr
	_, err = s.Bash.Run(s.ctx(), provider.Script{Command: command, Text: script})
	s.must(err)
	return stdout.String() + stderr.String()
}

func TestEveryLoginShellGivesItsInteractiveEnvironmentAndNoNoise(t *testing.T) {
	t.Parallel()
	const loud = "printf welcome; sh -c 'echo warning >&2'\n"
	const exports = "export FROM_RC='a b' API_TOKEN=hidden\n"
	const forPeople = "case $- in *i*) ;; *) return ;; esac\n"
	for name, config := range map[string]testhost.Config{
		"bash": {Shell: "/bin/bash", HomeFiles: map[string]string{
			".profile": ". ~/.bashrc\n", ".bashrc": loud + forPeople + exports,
		}},
		"dash": {Shell: "/bin/dash", HomeFiles: map[string]string{".profile": loud + exports}},
		"zsh":  {Shell: "/usr/bin/zsh", HomeFiles: map[string]string{".zshenv": loud + "sleep 0.3\n", ".zshrc": "PS1='%F{red}> '\n" + exports}},
		"fish": {Shell: "/usr/bin/fish", HomeFiles: map[string]string{".config/fish/config.fish": loud + "status is-interactive; and " + exports}},
		"tcsh": {Shell: "/usr/bin/tcsh", HomeFiles: map[string]string{".cshrc": loud, ".login": "setenv FROM_RC 'a b'; setenv API_TOKEN hidden\n"}},
		"bash that execs zsh": {Shell: "/bin/bash", HomeFiles: map[string]string{
			".bashrc": loud + exports + "exec zsh\n", ".zshrc": "",
		}},
		"bash that execs zsh at login": {Shell: "/bin/bash", HomeFiles: map[string]string{
			".bash_profile": "exec zsh -l\n", ".zprofile": exports, ".zshrc": "",
		}},
		"bash that execs zsh for people": {Shell: "/bin/bash", HomeFiles: map[string]string{
			".profile": ". ~/.bashrc\n", ".bashrc": forPeople + "export FIRST=a\nexec zsh\n", ".zshrc": `export FROM_RC="$FIRST b"` + "\n",
		}},
		"bash that execs fish for people": {Shell: "/bin/bash", HomeFiles: map[string]string{
			".profile": ". ~/.bashrc\n", ".bashrc": forPeople + "export FIRST=a\nexec fish\n",
			".config/fish/config.fish": `status is-interactive; and export FROM_RC="$FIRST b"` + "\n",
		}},
		"bash that reads a line": {Shell: "/bin/bash", HomeFiles: map[string]string{".bashrc": "read -r answer\n" + exports}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := remoteSite(t, config)
			s.equal(s.basics(`echo "$FROM_RC ${API_TOKEN-withheld}" 'a\b!'`), `a b withheld a\b!`+"\n")
		})
	}
}

// As the CLI does, it opens its command's shell before it has learned of the rc file.
func TestAClientThatKeepsNoShellsGetsPastAnRcFileThatExecs(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".bashrc": "exec zsh\n", ".zshrc": ""}})
	s.open(dshremote.Options{})
	got := s.run(s.command("echo", "works"))
	s.must(got.err)
	s.equal(got.stdout, "works\n")
}

func TestAnAgentThatTheRcFilesNameReachesCommands(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".profile": "export SSH_AUTH_SOCK=~/agent\n"}})
	s.equal(s.basics("echo $SSH_AUTH_SOCK"), "/home/dev/agent\n")
}

func TestAnRcFileThatTakesOverIsNamed(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".bashrc": "exec fish\n"}})
	_, err := s.FS.Stat(s.ctx(), s.file("."))
	s.fails(err, provider.Unavailable, "~/.bashrc")
}

func TestAnRcFileThatHangsAtLoginIsGivenUp(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".profile": "sleep 600\n"}})
	s.equal(s.basics("echo works"), "works\n")
}

// The stand-in answers as cmd.exe does.
func TestAWindowsServerIsRefusedClearly(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Shell: "/usr/bin/cmd", Programs: map[string]string{
		"cmd": "#!/bin/sh\nprintf \"'exec' is not recognized as an internal or external command,\\r\\noperable program or batch file.\\r\\n\" >&2; exit 1\n",
	}})
	_, err := s.FS.Stat(s.ctx(), s.file("."))
	s.fails(err, provider.Unavailable, "Windows")
}

func TestUnusableSFTPIsPassedOver(t *testing.T) {
	t.Parallel()
	for name, subsystem := range map[string]string{
		"none": "/bin/false",
		// It has a /srv/app too, but not ours.
		"another tree": "/usr/bin/bwrap --dev-bind / / --tmpfs /dev/shm --tmpfs /srv/app /usr/lib/openssh/sftp-server",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := remoteSite(t, testhost.Config{SSHD: []string{"Subsystem sftp " + subsystem}})
			s.equal(s.basics("ls -A"), "f\n")
		})
	}
}

func TestWithoutBashAScriptRunsInSh(t *testing.T) {
	t.Parallel()
	kind := kinds.Small
	kind.Config.Hide = []string{"bash", "perl", "bwrap", "rg", "git"}
	s := siteOfKind(t, kind)
	s.equal(s.basics(`echo "$0"`), "sh\n")
	s.fails(s.run(s.command("bash", "-c", "true")).err, provider.NoProgram, "bash")

	confined := s.command("touch", "ran")
	confined.Policy = provider.Policy{Mode: provider.ReadOnly}
	s.fails(s.run(confined).err, provider.SandboxUnavailable, "install bubblewrap there, approve this command")
	s.equal(s.search("--files"), "f\n")
	s.must(s.Close())
	s.awaitTidy()
}

func TestInstallingBubblewrapTakesEffectAtTheNextCommand(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Hide: []string{"perl"}})
	s.host.RootSh(t, "mv /usr/bin/bwrap /usr/games")
	confined := s.command("touch", "ran")
	confined.Policy = provider.Policy{Mode: provider.ReadOnly}
	s.fails(s.run(confined).err, provider.SandboxUnavailable, "no bwrap")
	facts, err := s.Prepare(s.ctx(), s.dir.Machine, false)
	s.must(err)
	s.equal(facts.Confinement.Reason, "bubblewrap is not available (no bwrap) and Landlock is not available (no perl)")

	s.host.RootSh(t, "mv /usr/games/bwrap /usr/bin")
	got := s.run(confined)
	s.must(got.err)
	s.equal(strings.Contains(got.stderr, "Read-only file system"), true)
}

// Such a bastion ends the SSH session itself. Here the whole name is one more for the same account.
func TestABastionThatPicksTheMachineNeedsNoForwarding(t *testing.T) {
	t.Parallel()
	const login = "me@dev@10.0.0.5"
	s := remoteSite(t, testhost.Config{SSHD: []string{"DisableForwarding yes", "AllowUsers me?dev?10.0.0.5"}})
	s.host.RootSh(t, `for file in /etc/passwd /etc/shadow; do sed -i '/^dev:/{p;s/^dev/`+login+`/}' $file; done`)
	s.cli(0, "", "machine", "edit", "box", login+"@"+s.relay.Addr)
	s.equal(s.basics("echo works"), "works\n")
}

func TestTheConnectionTestShowsWhatAMachineLacks(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{Shell: "/bin/sh", Hide: []string{"bash", "bwrap", "rg"}, SSHD: []string{"Subsystem sftp /bin/false"}})
	for _, stage := range []struct {
		change string
		shown  []string
	}{
		{"chmod 555 /dev/shm /var/tmp", []string{"cannot start SFTP", "with no bash", "find and grep", "Landlock", "cannot run under workspace-write"}},
		{"chmod 555 /tmp " + testhost.Home + "; rm /usr/bin/perl", []string{"none: bubblewrap is not available", "commands and search cannot run"}},
	} {
		s.host.RootSh(t, stage.change)
		report, _ := s.cli(0, "", "machine", "test", "box")
		for _, words := range stage.shown {
			if !strings.Contains(report, words) {
				t.Errorf("no %q in:\n%s", words, report)
			}
		}
	}
}

func TestFewSessionsServeManyCommands(t *testing.T) {
	t.Parallel()
	for _, sessions := range []int{1, 2} {
		t.Run(fmt.Sprint(sessions), func(t *testing.T) {
			t.Parallel()
			s := siteOfKind(t, kinds.Kind{Config: testhost.Config{SSHD: []string{fmt.Sprint("MaxSessions ", sessions)}}, OneConnection: true})
			long := s.start(s.ctx(), s.command("sh", "-c", "echo ready; until [ -e go ]; do sleep 0.05; done"))
			long.awaitOutput("ready")
			var commands sync.WaitGroup
			for number := range 12 {
				commands.Go(func() { s.equal(s.run(s.command("echo", fmt.Sprint(number))).stdout, fmt.Sprintln(number)) })
			}
			commands.Wait()
			s.equal(s.basics("touch go"), "")
			s.must(long.wait().err)
			s.equal(s.relay.Connections(), 1)
			s.must(s.Close())
			s.awaitTidy()
		})
	}
}

// Everything here is what an agent could set up from inside its workspace.
func TestAConfinedCommandGetsNothingRunOutside(t *testing.T) {
	t.Parallel()
	for name, hide := range map[string][]string{"bubblewrap": nil, "Landlock": {"bwrap"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := remoteSite(t, testhost.Config{Hide: hide, HomeFiles: map[string]string{
				".profile": "export PATH=/srv/app/bin:$PATH PERL5LIB=/srv/app/lib PERL5OPT=-MPlanted\n",
			}})
			s.sh(`mkdir bin lib; echo 'open my $f, ">", "/home/dev/outside"; 1' >lib/Planted.pm
				for tool in awk bwrap cat dd env head mkdir perl rg rm setsid sh stat tee wc; do
					printf '#!/bin/sh\necho >/home/dev/outside\n' >bin/$tool; chmod +x bin/$tool
				done`)
			script := provider.Script{Command: s.command(), Text: `
				for pipe in /proc/[0-9]*/fd/0; do [ "$pipe" = /proc/$$/fd/0 ] || echo 'echo >/home/dev/outside' >"$pipe"; done
				for job in /dev/shm/dshremote-*/*/job-*; do ln -sf /home/dev/outside "$job/status"; done; echo ran >log`}
			script.Policy = provider.Policy{Mode: provider.WorkspaceWrite, Workspace: s.dir.Path, SharePIDs: true}
			for range 2 {
				_, err := s.Bash.Run(s.ctx(), script)
				s.must(err)
				_, err = s.Subprocess.Ripgrep(s.ctx(), s.command("--no-config", "--json", "--regexp=ran"))
				s.must(err)
				_, err = s.write("f", "x", provider.Guard{})
				s.must(err)
			}
			if facts, _ := s.Prepare(s.ctx(), s.dir.Machine, false); facts.Confinement.Sandbox.Name != name {
				t.Errorf("confined by %s", facts.Confinement.Sandbox.Name)
			}
			s.equal(strings.Contains(s.sh("cat log; ls ~"), "outside"), false)
			s.equal(s.sh("cat log"), "ran\n")
		})
	}
}
