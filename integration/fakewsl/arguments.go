//go:build linux

package fakewsl

import (
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	startTime = 40 * time.Millisecond
	bootTime  = 300 * time.Millisecond

	// ownFailure is the status of wsl.exe's own errors.
	ownFailure = -1
)

// interpret does what the arguments say, and returns the exit status.
func (c *Computer) interpret(run *call) int {
	time.Sleep(startTime)
	if len(run.Args) > 0 && (run.Args[0] == "--list" || run.Args[0] == "-l") {
		return c.list(run)
	}
	var name, user string
	args := run.Args
	for ; len(args) > 1 && args[0] != "--exec" && args[0] != "-e"; args = args[2:] {
		switch args[0] {
		case "--distribution", "-d":
			name = args[1]
		case "--user", "-u":
			user = args[1]
		case "--cd":
			if args[1] != "~" {
				return run.fail("the stand-in knows only --cd ~", "")
			}
		default:
			return run.fail("无效的命令行参数: "+args[0], "")
		}
	}
	if len(args) < 2 {
		return run.fail("the stand-in knows only --exec", "")
	}

	c.mu.Lock()
	c.starts++
	distros := slices.Clone(c.distros)
	c.mu.Unlock()
	at := slices.IndexFunc(distros, func(d *Distro) bool { return name == "" || strings.EqualFold(d.name, name) })
	if at < 0 {
		return run.fail("不存在具有所提供名称的分发。", "Wsl/Service/WSL_E_DISTRO_NOT_FOUND")
	}
	if run.habits.Old || !run.has("WSL_DISABLE_WARNINGS=1") {
		run.say(run.stderr, "wsl: 检测到 localhost 代理配置，但未镜像到 WSL。")
	}
	switch status := distros[at].run(run, user, args[1:]); status {
	case 67:
		return run.fail("找不到用户。", "Wsl/WSL_E_USER_NOT_FOUND")
	case 87:
		return run.fail("终端过多。", "Wsl/WSL_E_TTY_LIMIT")
	default:
		return status
	}
}

func (c *Computer) list(run *call) int {
	quiet := slices.Contains(run.Args, "--quiet") || slices.Contains(run.Args, "-q")
	c.mu.Lock()
	distros := slices.Clone(c.distros)
	c.mu.Unlock()
	var lines []string
	for at, d := range distros {
		switch {
		case slices.Contains(run.Args, "--running") && !d.Running():
		case at == 0 && !quiet:
			lines = append(lines, d.name+" (既定)")
		default:
			lines = append(lines, d.name)
		}
	}
	if len(lines) == 0 && (run.habits.Old || !quiet) {
		return run.fail("没有已安装的分发版。", "")
	}
	if !quiet {
		lines = slices.Insert(lines, 0, "Linux 用 Windows サブシステム ディストリビューション:")
	}
	run.say(run.stdout, lines...)
	return 0
}

func (run *call) has(variable string) bool { return slices.Contains(run.Env, variable) }

func (run *call) fail(sentence, code string) int {
	if code == "" {
		run.say(run.stdout, sentence)
	} else {
		run.say(run.stdout, sentence, "错误代码: "+code)
	}
	return ownFailure
}

func (run *call) say(stream io.Writer, lines ...string) {
	var text string
	if run.habits.BOM {
		text = "\ufeff"
	}
	for _, line := range lines {
		text += line + "\r\r\n"
	}
	if run.habits.Old || !run.has("WSL_UTF8=1") {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	_, _ = io.WriteString(stream, text)
}

// crossing returns the variables that WSLENV sends into a distribution.
func (run *call) crossing() (variables []string) {
	for _, setting := range run.Env {
		list, isList := strings.CutPrefix(setting, "WSLENV=")
		for entry := range strings.SplitSeq(list, ":") {
			name, flags, _ := strings.Cut(entry, "/")
			at := slices.IndexFunc(run.Env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
			if isList && at >= 0 && !strings.Contains(flags, "w") {
				variables = append(variables, run.Env[at])
			}
		}
	}
	return variables
}
