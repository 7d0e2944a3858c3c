//go:build unix

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/embedded"
	"github.com/dshremote/dshremote/integration/model"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%.1500s", want, text)
		}
	}
}

// desk is a person's DSH, and a machine with a project.
type desk struct {
	*dsh.Install
	t       *testing.T
	server  *embedded.Server
	project string
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	home := must(filepath.EvalSymlinks(t.TempDir()))(t)
	d := &desk{Install: must(dsh.Local(t.TempDir()))(t), t: t, server: must(embedded.Start(home))(t), project: filepath.Join(home, "app")}
	t.Cleanup(d.server.Close)
	check(t, os.Mkdir(d.project, 0o755))
	check(t, os.WriteFile(filepath.Join(d.project, "a.txt"), []byte("old\n"), 0o644))
	return d
}

// cli runs the command where the README says that it is.
func (d *desk) cli(profile string, args ...string) (string, error) {
	return d.Output(append([]string{filepath.Join(d.Home, "profiles", profile, "node_modules", ".bin", "dshremote")}, args...)...)
}

func (d *desk) addWorkspace(profile string) string {
	must(d.cli(profile, "machine", "add", "box", "me@"+d.server.Addr, "--identity", d.server.IdentityFile))(d.t)
	return must(d.cli(profile, "workspace", "add", "box:"+d.project))(d.t)
}

// agent makes the calls in a new DSH, and returns their results.
func (d *desk) agent(dir string, calls ...model.Call) (results string) {
	a := must(d.Start(dsh.Options{Dir: dir, Mode: dsh.FullAccess}))(d.t)
	defer a.Close()
	for _, call := range calls {
		results += must(a.Step(call))(d.t).Results[0] + "\n"
	}
	check(d.t, a.Finish("Done."))
	return results
}

func (d *desk) doTheMainJob(anchor string) {
	results := d.agent(anchor, model.Read("a.txt"), model.Edit("a.txt", "old", "new"), model.Bash("pwd; cat a.txt"))
	expect(d.t, results, d.project+"\nnew")
}

// repository commits the working tree to a new repository, as a fork on GitHub would hold it.
func repository(t *testing.T) string {
	dir := t.TempDir()
	const script = `cd ../.. && git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C "$0" &&
		cd "$0" && git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all`
	if out, err := exec.Command("sh", "-c", script, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

// lendGo lets the desk build without a network, from this computer's caches.
func (d *desk) lendGo() {
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		d.Env = append(d.Env, name+"="+strings.TrimSpace(string(must(exec.Command("go", "env", name).Output())(d.t))))
	}
	d.Env = append(d.Env, "GOPROXY=off")
}

func TestTheTarballDoesTheMainJobWithoutGo(t *testing.T) {
	d := newDesk(t)
	check(t, d.AddPlugin("headless"))
	expect(t, must(d.Plugin("headless", "exec", "dshremote", "version"))(t), "dshremote "+dshremote.Version())
	d.Env = []string{"PATH=" + strings.Join(d.ProgramFolders(), ":")}

	d.doTheMainJob(d.addWorkspace("headless"))

	if _, err := d.cli("headless", "exec", "box:/", "--", "sh", "-c", "exit 7"); err == nil || !strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("the command's status is lost: %v", err)
	}
}

func TestAnInstallFromGitBuildsItsProgramAtFirstUse(t *testing.T) {
	d, url := newDesk(t), "git+file://"+repository(t)
	must(d.Plugin("web", "add", url))(t)
	must(d.Plugin("headless", "add", url))(t)
	withoutGo := []string{"PATH=" + strings.Join(d.ProgramFolders(), ":")}
	const advice = "put Go on PATH, or install the plugin from a release tarball"

	d.Env = withoutGo
	if _, err := d.cli("web", "version"); err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("without Go, the CLI said: %v", err)
	}
	oldGo := t.TempDir()
	d.Env = nil
	must(d.Output("sh", "-c", `printf '#!/bin/sh\n[ "$1" = version ] && echo go version go1.19.8' >"$0/go"; chmod +x "$0/go"`, oldGo))(t)
	d.Env = []string{withoutGo[0] + ":" + oldGo}
	if _, err := d.cli("web", "version"); err == nil || !strings.Contains(err.Error(), "or later, and the one on PATH is 1.19") {
		t.Errorf("with an old Go, the CLI said: %v", err)
	}
	d.Env = nil
	d.lendGo()
	anchor := d.addWorkspace("web") // The CLI builds the web profile's copy,

	withGo := d.Env
	d.Env = withoutGo
	expect(t, d.agent(anchor, model.Read("a.txt")), advice)
	d.Env = withGo
	d.doTheMainJob(anchor) // and the plugin builds the other.
}

// The other platforms would add minutes of compiling, and could not be run.
func TestAReleaseHoldsAProgramThatRunsWithItsNoticesAndChecksums(t *testing.T) {
	d := newDesk(t)
	d.lendGo()
	const script = `cd "$0" && make release PLATFORMS="$1" >&2 && cd dist && sha256sum -c SHA256SUMS &&
		tar -tzf ./*.tgz && tar -xzf ./*.tar.gz && ./*/dshremote version && cat ./*/THIRD-PARTY-NOTICES.txt`
	platform, name := runtime.GOOS+"-"+runtime.GOARCH, "dshremote-"+dshremote.Version()

	expect(t, must(d.Output("sh", "-c", script, repository(t), platform))(t),
		name+".tgz: OK", name+"-"+platform+".tar.gz: OK", "package/bin/"+platform+"/dshremote", "package/bin/THIRD-PARTY-NOTICES.txt",
		"dshremote "+dshremote.Version(), "= golang.org/x/crypto v", "= github.com/pkg/sftp v", "Redistribution and use")
}

func TestAPluginAndAProgramOfDifferentVersionsRefuseEachOther(t *testing.T) {
	d := newDesk(t)
	check(t, d.AddPlugin("headless"))
	anchor := d.addWorkspace("headless")
	manifest := filepath.Join(d.Home, "profiles", "headless", "node_modules", "dshremote", "package.json")
	text := string(must(os.ReadFile(manifest))(t))
	check(t, os.Remove(manifest)) // It is a hard link into pnpm's store.
	check(t, os.WriteFile(manifest, []byte(strings.Replace(text, `"`+dshremote.Version()+`"`, `"9.9.9"`, 1)), 0o644))

	expect(t, d.agent(anchor, model.Read("a.txt")), "plugin is version 9.9.9 and its program is "+dshremote.Version(), "restart DSH")
}

func TestRemovingThePluginRestoresStockDSH(t *testing.T) {
	d := newDesk(t)
	// What the model is sent holds the system prompt and every tool.
	opening := func() string {
		a := must(d.Start(dsh.Options{Dir: d.project}))(t)
		defer a.Close()
		return string(a.Model.Requests()[0])
	}
	profile := func() string { return must(d.DSH("--profile", "headless", "--dump-config"))(t) }
	stockProfile, stockOpening := profile(), opening()
	check(t, d.AddPlugin("headless"))
	anchor := d.addWorkspace("headless")
	expect(t, profile(), "dshremote/fs")

	must(d.Plugin("headless", "remove", "dshremote"))(t)

	if diff := cmp.Diff(stockProfile+stockOpening, profile()+opening()); diff != "" {
		t.Errorf("DSH is not as it was (-before +after):\n%s", diff)
	}
	expect(t, d.agent(d.project, model.Bash("cat a.txt")), "old")

	// Machines and workspaces wait for the plugin's return.
	check(t, d.AddPlugin("headless"))
	d.doTheMainJob(anchor)
}
