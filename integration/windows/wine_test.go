//go:build linux

package windows

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// scratch holds the Wine prefix and the programs that were built for it.
var scratch string

// Go's runtime wants a DLL that Wine 8 lacks. Its one function has an older twin, to which ld can forward.
const randomDLL = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

const prepare = `
	GOOS=windows GOARCH=amd64 go build -o "$SCRATCH" ../../cmd/dshremote ./helper
	cd "$SCRATCH"
	mkdir prefix
	wineserver --persistent=300
	wine wineboot --init
	wine winecfg -v win10
	printf %s "$0" >random.def
	ld -m i386pep --shared -e 0 -o prefix/drive_c/windows/system32/bcryptprimitives.dll random.def
	wine dshremote.exe version`

func TestMain(m *testing.M) {
	if runtime.GOARCH != "amd64" {
		log.Fatalf("these tests run programs for x86-64 Windows under Wine, which does not emulate that on %s: run them on an x86-64 computer", runtime.GOARCH)
	}
	var err error
	if scratch, err = os.MkdirTemp("", "wine-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer func() { _ = sh("wineserver --kill; wineserver --wait") }() // This prefix's, and no other.
	if err := sh(prepare, randomDLL); err != nil {
		panic(fmt.Errorf("cannot prepare Wine; run `make setup`: %w", err))
	}
	m.Run()
}

func wineEnvironment() []string {
	return []string{"WINEPREFIX=" + scratch + "/prefix", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "LANG=C.UTF-8"}
}

// sh logs to a file, since Wine's services would hold a pipe open.
func sh(script string, args ...string) error {
	printed, err := os.Create(filepath.Join(scratch, "log"))
	if err != nil {
		return err
	}
	defer printed.Close()
	cmd := exec.Command("sh", append([]string{"-ec", script}, args...)...)
	cmd.Env = append(append(os.Environ(), wineEnvironment()...), "SCRATCH="+scratch, "DISPLAY=")
	cmd.Stdout, cmd.Stderr = printed, printed
	if err := cmd.Run(); err != nil {
		output, _ := os.ReadFile(printed.Name())
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// onWindows spells a local path as programs under Wine do.
func onWindows(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// desk is a Windows user with a DSH home of their own.
type desk struct {
	t    *testing.T
	home string
	env  []string
}

func newDesk(t *testing.T) *desk {
	return &desk{t: t, home: filepath.Join(t.TempDir(), "dsh")}
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 2*time.Minute)
	d.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "wine", append([]string{filepath.Join(scratch, program)}, args...)...)
	cmd.Env = append(append(wineEnvironment(), d.env...), "PATH="+os.Getenv("PATH"), "HOME="+scratch, "DSH_HOME="+onWindows(d.home))
	cmd.Dir, cmd.WaitDelay = scratch, 5*time.Second
	return cmd
}

// cli checks the exit status, and returns stdout and stderr.
func (d *desk) cli(status int, stdin string, args ...string) (string, string) {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := d.command("dshremote.exe", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = cmd.Run()
	if got := cmd.ProcessState.ExitCode(); got != status {
		d.t.Fatalf("%q exited with %d, not %d: %s", args, got, status, &stderr)
	}
	return stdout.String(), stderr.String()
}

func (d *desk) prints(want string, args ...string) {
	d.t.Helper()
	if got, _ := d.cli(0, "", args...); got != want {
		d.t.Errorf("%q printed %.200q, want %.200q", args, got, want)
	}
}

func (d *desk) complains(status int, words string, args ...string) {
	d.t.Helper()
	if _, stderr := d.cli(status, "", args...); !strings.Contains(stderr, words) {
		d.t.Errorf("%q said %q, without %q", args, stderr, words)
	}
}

func (d *desk) addWorkspace(target string) string {
	d.t.Helper()
	printed, _ := d.cli(0, "", "workspace", "add", target)
	return strings.TrimSuffix(printed, "\n")
}

// wslKeys are what WSL and a distribution leave in the registry.
var wslKeys = []string{`HKLM\SYSTEM\CurrentControlSet\Services\WSLService`, `HKCU\Software\Microsoft\Windows\CurrentVersion\Lxss\{0}`}

func (d *desk) register(keys ...string) {
	d.t.Helper()
	for _, key := range keys {
		d.reg("add", key)
	}
}

func (d *desk) reg(verb, key string) {
	d.t.Helper()
	if output, err := d.command("prefix/drive_c/windows/system32/reg.exe", verb, key, "/f").CombinedOutput(); err != nil {
		d.t.Fatalf("reg.exe: %v: %s", err, output)
	}
}
