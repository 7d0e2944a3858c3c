//go:build linux

package parity

import (
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

// confinedAndNot runs a script inside the sandbox and outside it, where a
// command's parent, signals and children behave differently.
func confinedAndNot(t *testing.T, sc scene, script func(p *twin)) {
	t.Parallel()
	for _, mode := range []string{dsh.WorkspaceWrite, dsh.FullAccess} {
		sc.dsh.Mode = mode
		t.Run(mode, func(t *testing.T) { play(t, sc, script) })
	}
}

// noProcess waits until neither machine runs a command that holds text.
func (p *twin) noProcess(text string) {
	p.t.Helper()
	for _, s := range p.sides() {
		awaitNoProcess(p.t, s.machine, testhost.User, text)
	}
}

// awaitFile waits until a command has made a file in the project, on both machines.
func (p *twin) awaitFile(name string) {
	p.t.Helper()
	for _, s := range p.sides() {
		awaitFile(p.t, s.machine, testhost.Project+"/"+name)
	}
}

func TestBashRunsTheCommandAsWritten(t *testing.T) {
	confinedAndNot(t, scene{
		setup: `mkdir -p sub/deep closed; chmod 0 closed; echo a >a.txt; ln -s sub/deep link`,
	}, func(p *twin) {
		p.same(bash("pwd; id; uname -n; echo $HOME $USER; umask"), "/srv/app\nuid=4000(dev)", "far\n/home/dev dev\n0022")
		p.same(bash("echo out; echo err >&2; exit 3"), "out\n[stderr]\nerr\n[exit code: 3]")
		p.same(bash("true"), "no output")
		p.same(bash("printf bare; printf bare >&2"), "bare\n[stderr]\nbare")
		p.same(bash(`printf '\n\n\n'`))
		p.same(bash(`printf 'a\0b\377\r\n\033[1m世界\344\270'`), "a\x00b\ufffd")
		p.same(bash(`printf '\344'; sleep 0.05; printf '\270\226'`), "世")
		p.same(bash("cat <<'E'\n'single' \"double\" \\ \\n $x `y` !z %s\t世界\nE\n# comment"), `'single' "double" \ \n $x`)
		p.same(bash(`echo "$0 $# $BASH_EXECUTION_STRING"; echo $-; shopt -q login_shell || echo plain`), "bash 0 echo", "plain")
		p.same(bash("echo $NO_COLOR $TERM $PAGER $GIT_PAGER ${DEEPSEEK_API_KEY-unset} ${DSH_SESSION_ID:+session}"), "1 dumb cat cat unset session")
		p.same(bash("cat; read -r x || echo eof; readlink /proc/self/fd/0; test -t 1 || echo no terminal"), "eof\n/dev/null\nno terminal")
		p.same(bash("ls /proc/self/fd | grep -x ."), "0\n1\n2\n3\n")
		// No ordinary signal is blocked or ignored. The higher ones are the C library's.
		p.same(bash("grep -cE '^Sig(Blk|Ign).*0{7}$' /proc/self/status"), "2\n")
		p.same(bash("yes | head -n 1; echo ${PIPESTATUS[@]}"), "141 0")
		p.same(bash("echo x >/dev/tty"), "No such device")
		p.same(bash("exec >&- 2>&-; sleep 0.1; exit 4"), "[exit code: 4]")
		p.same(bash("no-such-program"), "command not found", "127")
		p.same(bash("./a.txt"), "126")
		p.same(bash("if then"), "syntax error")
		p.same(bash("-x"), "option requires an argument")
		p.same(bash("echo a\x00b"), "null bytes")
		p.same(bash(": "+strings.Repeat("'x'", 30000)+"; echo long"), "long")
		p.same(bash(": "+strings.Repeat("x", 140000)), "E2BIG")
		p.same(bash("cd sub; export KEPT=1; umask 077"), "no output")
		p.same(bash("pwd; echo ${KEPT-forgotten}; umask"), "/srv/app\nforgotten\n0022")

		for dir, want := range map[string]string{"sub": "/srv/app/sub\n", "/srv/app/sub/": "/srv/app/sub\n", "..": "/srv\n", "/": "/\n", "/home/dev": "/home/dev\n", "link": "/srv/app/sub/deep\n", "../../../../../../..": "/\n"} {
			p.same(bash("pwd").With("workdir", dir), want)
		}
		p.same(bash("pwd").With("workdir", "/tmp"), "/tmp")
		for _, dir := range []string{"missing", "/missing", "a.txt", "closed", "~"} {
			p.same(bash("touch /srv/app/ran").With("workdir", dir), "Error")
		}
	})
}

func TestSignalsAreToldFromExitCodes(t *testing.T) {
	confinedAndNot(t, scene{}, func(p *twin) {
		for _, code := range []string{"1", "124", "125", "126", "127", "129", "130", "137", "143", "255"} {
			p.same(bash("exit "+code), "[exit code: "+code+"]")
		}
		for _, signal := range []string{"HUP", "INT", "KILL", "TERM", "USR1", "PIPE", "ALRM"} {
			p.same(bash("echo before; kill -"+signal+" $$; echo after"), "before", "!after")
		}
		p.same(bash("ulimit -c 0; kill -SEGV $$"), "!Error")
		p.same(bash("sh -c 'kill -TERM $$'; exit $?"), "[exit code: 143]")
		p.same(bash("trap 'echo caught; exit 7' INT; kill -INT $$"), "caught", "[exit code: 7]")
		p.same(bash("kill -TERM 0; sleep 5"), "SIGTERM")
		p.same(bash("kill -KILL 0"), "SIGKILL")
		p.same(bash("echo still working"), "still working")
	})
}

func TestATimeoutEndsTheWholeTree(t *testing.T) {
	confinedAndNot(t, scene{}, func(p *twin) {
		// The limit is long enough for a busy machine to reach each command's last word.
		limited := func(command string) call { return bash(command).With("timeoutMs", 2500) }

		p.same(limited("echo partial; sleep 601 & (sleep 601 & sleep 601) | cat"), "partial", "timed out after 2500ms")
		p.noProcess("sleep 601")
		p.same(limited("trap '' TERM; echo stubborn; sleep 602 & wait"), "stubborn", "timed out")
		p.noProcess("sleep 602")
		p.same(limited("exec 2>/dev/null; trap 'exit 0' TERM; sleep 603 & wait"), "timed out")
		p.noProcess("sleep 603")
		p.same(bash("sleep 604").With("timeoutMs", 1), "timed out after 1ms")
		p.noProcess("sleep 604")
		p.same(bash("echo still working"), "still working")
	})
}

func TestChildrenThatOutliveTheirCommandDoNotHoldItUp(t *testing.T) {
	confinedAndNot(t, scene{}, func(p *twin) {
		p.same(bash("sleep 605 & echo holds the pipe"), "holds the pipe", "!timed out")
		p.same(bash("sleep 606 >/dev/null 2>&1 & echo lets go"), "lets go")
		p.same(bash("(sleep 0.3; echo late) & echo early"), "early")
		p.same(bash("pgrep -fc '^sleep 60[56]'"), "2\n")
		p.same(bash("echo next"), "next", "!late")
	})
}

func TestLongOutputIsCutAndSpilled(t *testing.T) {
	play(t, scene{}, func(p *twin) {
		p.same(bash("seq 5000"), "5000", "!<random")
		spill := lastSpill(p.same(bash("seq 11000"), "<random"))
		p.same(read(spill).With("offset", 5500).With("limit", 1), "5500: 5500")

		// DSH spills twice here: the whole stream, and then the result that names it.
		result := p.same(bash("seq 100000"), "100000\n", "output truncated")
		for _, spill := range spills(result) {
			p.same(read(spill).With("limit", 2), "1: ")
			p.same(grep("^99999$").With("path", spill), "Found 1 match")
		}
		p.same(bash("seq 30000 >&2; echo short; exit 2"), "short", "exit code: 2")
		p.same(bash("yes 世界 | head -c 200001"), "output truncated")
		p.same(bash("head -c 64000 /dev/zero | tr '\\0' x"), "!output truncated")
		p.same(bash("head -c 64001 /dev/zero | tr '\\0' x"), "output truncated")
		// Above 64 MiB the spill file is given up.
		p.same(bash("yes | head -c 70000000; echo end"), "end\n", "unavailable")
	})
}

func TestBackgroundJobsRunBesideTheAgent(t *testing.T) {
	confinedAndNot(t, scene{setup: "mkfifo gate; mkdir sub"}, func(p *twin) {
		p.same(background("echo first; read -r word <gate; echo $word; echo err >&2; exit 5"), "bash-1")
		p.until(jobOutput("bash-1"), "first\n")
		p.same(jobOutput("bash-1"), "no new output", "running")
		p.same(jobWait("bash-1").With("timeout_ms", 50), "running")
		p.same(jobList(), "running")
		p.same(write("meanwhile", "x"), "Created file")
		p.same(bash("echo second >gate"), "no output")
		p.same(jobWait("bash-1"), "second\n[stderr]\nerr", "exit code: 5", "!first")
		p.same(jobKill("bash-1"), "already finished")

		p.same(background("sleep 611 & (sleep 611 & sleep 611) & touch started; wait"), "bash-2")
		p.awaitFile("started")
		p.same(jobKill("bash-2"), "requested cancellation")
		p.same(jobWait("bash-2"), "killed")
		p.noProcess("sleep 611")

		p.same(background("pwd").With("workdir", "sub"), "bash-3")
		p.until(jobList(), "background job bash-3")
		p.same(jobOutput("bash-3"), "/srv/app/sub", "completed")

		p.same(background("pwd").With("workdir", "missing"), "bash-4")
		p.same(jobWait("bash-4"), "ENOENT")
		p.same(background("kill -KILL $$"), "bash-5")
		p.same(jobWait("bash-5"), "status: ")
		p.same(background("seq 100000"), "bash-6")
		for _, spill := range spills(p.same(jobWait("bash-6"), "100000")) {
			p.same(read(spill).With("limit", 1), "1: ")
		}
		p.same(background("touch /home/dev/outside"), "bash-7")
		p.same(jobWait("bash-7"), "completed")

		// More jobs than sshd allows sessions. They must end with DSH.
		for range 12 {
			p.same(background("sleep 612"), "job")
		}
		p.same(bash("echo still working"), "still working")
		p.same(read("meanwhile"), "1: x")
	})
}
