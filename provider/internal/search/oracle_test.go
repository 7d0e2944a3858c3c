//go:build linux

package search

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	seed  = flag.Uint64("seed", 1, "of the generated trees and patterns")
	scale = flag.Int("scale", 1, "multiplies their number")
)

// userland is a shell, and a folder of utilities that hide the system's.
type userland struct{ shell, programs string }

var systemUserland = userland{shell: "/bin/sh"}

func userlands(t *testing.T) map[string]userland {
	busybox, err := exec.LookPath("busybox")
	must(t, err)
	programs := openFolder(t)
	for name := range strings.FieldsSeq("sh awk cat cmp find grep head ls od stat tail tr wc xargs") {
		must(t, os.Symlink(busybox, filepath.Join(programs, name)))
	}
	bash := openFolder(t)
	must(t, os.Symlink("/bin/bash", filepath.Join(bash, "sh")))
	return map[string]userland{"system": systemUserland, "bash": {bash + "/sh", bash}, "busybox": {programs + "/sh", programs}}
}

// bench runs the same arguments through real rg and through Emulate.
type bench struct {
	userland
	t         *testing.T
	rg        string
	dir, home string
	account   *syscall.Credential

	// Of the last emulated search.
	trips, received int
}

func newBench(t *testing.T, on userland) *bench {
	rg, _ := filepath.Glob("../../../.tools/dsh/node_modules/@vscode/ripgrep-*/bin/rg")
	if len(rg) == 0 {
		t.Fatal("the rg that DSH ships is missing: run `make setup`")
	}
	program, err := filepath.Abs(rg[0])
	must(t, err)
	return &bench{userland: on, t: t, rg: program, dir: openFolder(t), home: openFolder(t)}
}

// openFolder is a temporary folder that other accounts may enter.
func openFolder(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) write(name, content string) {
	b.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(b.dir, name)
	}
	must(b.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)))
}

func (b *bench) command(ctx context.Context, argv []string, stdout, stderr io.Writer) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.dir, []string{"HOME=" + b.home}, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: b.account}
	return cmd
}

func (b *bench) Write(data []byte) (int, error) {
	b.received += len(data)
	return len(data), nil
}

func (b *bench) run(ctx context.Context, argv []string, stdout, stderr io.Writer) error {
	b.trips++
	argv[0] = b.shell
	if b.programs != "" {
		for at := range argv {
			argv[at] = strings.Replace(argv[at], "\nPATH=", "\nPATH="+b.programs+":", 1)
		}
	}
	return b.command(ctx, argv, io.MultiWriter(stdout, b), stderr).Run()
}

// answer is what a caller of rg can rely on.
type answer struct {
	Code               int
	Output, Complaints []string
}

// same fails the test unless both give one answer, and returns it.
func (b *bench) same(args ...string) answer {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	rg := b.command(b.t.Context(), append([]string{b.rg, "--no-config"}, args...), &stdout, &stderr)
	if err := rg.Run(); rg.ProcessState == nil {
		b.t.Fatal(err)
	}
	want := b.digest(args, rg.ProcessState.ExitCode(), stdout.String(), stderr.String())
	if diff := cmp.Diff(want, b.emulate(args...)); diff != "" {
		b.t.Errorf("in %s, rg %q (-rg +ours):\n%.3000s", b.dir, args, diff)
	}
	return want
}

func (b *bench) emulate(args ...string) answer {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	b.trips, b.received = 0, 0
	code, err := Emulate(b.t.Context(), b.run, args, &stdout, &stderr)
	if err != nil {
		b.t.Fatalf("in %s, rg %q: %v", b.dir, args, err)
	}
	complaints, _, _ := strings.Cut(stderr.String(), "\nWithout ripgrep on the machine")
	return b.digest(args, code, stdout.String(), complaints)
}

func (b *bench) digest(args []string, code int, stdout, stderr string) answer {
	a := answer{Code: code, Complaints: slices.Sorted(strings.Lines(stderr))}
	for line := range strings.Lines(stdout) {
		if slices.Contains(args, "--json") {
			line = b.matchOf(line)
		}
		if line != "" {
			a.Output = append(a.Output, line)
		}
	}
	// rg searches in parallel.
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--sort=") }) {
		slices.Sort(a.Output)
	}
	return a
}

// matchOf returns what DSH reads of a record.
func (b *bench) matchOf(line string) string {
	type data struct {
		Text  string
		Bytes []byte
	}
	var record struct {
		Type string
		Data struct {
			Path, Lines data
			Number      int `json:"line_number"`
		}
	}
	must(b.t, json.Unmarshal([]byte(line), &record))
	if d := record.Data; record.Type == "match" {
		return fmt.Sprintf("%s%x:%d:%s%x", d.Path.Text, d.Path.Bytes, d.Number, chomp(d.Lines.Text), chomp(string(d.Lines.Bytes)))
	}
	return ""
}

// chomp keeps a CRLF, since DSH shows a CR that ends a file, but not one before a newline.
func chomp(line string) string {
	if strings.HasSuffix(line, "\r\n") {
		return line
	}
	return strings.TrimSuffix(line, "\n")
}

// grep, glob and sidebar give the arguments that DSH does.
func grep(pattern string, rest ...string) []string {
	return append([]string{"--json", "--regexp=" + pattern}, rest...)
}

func glob(pattern string, rest ...string) []string {
	args := []string{"--files", "--glob=" + pattern, "--sort=modified", "--no-ignore", "--hidden"}
	for name := range strings.FieldsSeq(".git .svn .hg .bzr .jj .sl") {
		args = append(args, "--glob=!**/"+name, "--glob=!**/"+name+"/**")
	}
	return append(args, rest...)
}

func sidebar(rest ...string) []string {
	return append([]string{"--files", "--sort=path", "--null", "--path-separator=/"}, rest...)
}

func plain(pattern string, rest ...string) []string {
	return append([]string{"--line-number", "--with-filename", "--regexp=" + pattern}, rest...)
}

type dice struct{ *rand.Rand }

func newDice(stream int) dice { return dice{rand.New(rand.NewPCG(*seed, uint64(stream)))} }

func (d dice) oneIn(n int) bool              { return d.IntN(n) == 0 }
func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// some joins from one to most of the choices.
func (d dice) some(most int, choices ...string) (text string) {
	for range 1 + d.IntN(most) {
		text += d.pick(choices...)
	}
	return text
}
