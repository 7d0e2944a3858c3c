//go:build linux

package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dshremote/dshremote/provider/internal/localsh"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// hooks makes each program note its name in $programs. Just before the one that is
// number $at, $meddle runs, as a command in the workspace might at that moment.
// The builtins that follow mkdir and readlink get such a moment too.
const hooks = `
moment() {
	[ -n "$programs" ] || return 0
	echo "$1" >>"$programs"
	number=0
	while read -r _; do number=$((number + 1)); done <"$programs"
	[ "$number" != "$at" ] || (programs= && cd "$root" && eval "$meddle") >/dev/null 2>&1
}
for tool in cat chmod chown cmp cp dd head ln mv rm rmdir stat tail; do
	eval "$tool() { moment $tool; command $tool \"\$@\"; }"
done
for tool in mkdir readlink; do
	eval "$tool() { moment $tool; command $tool \"\$@\" || return; moment after; return 0; }"
done
`

// machine is a resident shell on this computer, and a folder for it.
type machine struct {
	Bulk
	t    *testing.T
	root string
}

func newMachine(t *testing.T, withSFTP bool) *machine {
	resident, err := (&shell.Opener{Conn: localsh.Conn{}}).OpenResident(t.Context(), Library+hooks, func() {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(resident.Close)
	m := &machine{t: t, Conn: localsh.Conn{}, Resident: resident}
	m.HasSFTP = func(context.Context) (bool, error) {
		m.call("moment sftp")
		return withSFTP, nil
	}
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) call(script string) shell.Reply {
	m.t.Helper()
	reply, err := m.Resident.Call(m.t.Context(), script)
	m.must(err)
	return reply
}

// sh runs a script in the folder, out of the hooks' sight.
func (m *machine) sh(script string) string {
	m.t.Helper()
	return string(m.call(`(programs=; cd "$root"; ` + script + ")")[0].Data)
}

// way is a way in which the file work/d/f is changed.
type way struct {
	name, setup string
	size        int
	mode        *fs.FileMode
	sftp        bool
	remove      bool
}

const oldFile = "echo old >work/d/f; chmod 644 work/d/f"

var ways = []way{
	{name: "create", size: 4},
	{name: "create with parents and a mode", setup: "rmdir work/d", size: 4, mode: new(fs.FileMode(0o751))},
	{name: "rename", setup: oldFile, size: 4},
	{name: "rename a private file, with a mode", setup: oldFile + "; chmod 600 work/d/f", size: 4, mode: new(fs.FileMode(0o751))},
	{name: "in place", setup: oldFile + "; chmod 444 work/d/f; ln work/d/f work/link", size: 10},
	{name: "upload by SFTP", setup: oldFile, size: inlineWrite + 1, sftp: true},
	{name: "upload in pieces", size: inlineWrite + 1},
	{name: "remove", setup: oldFile, remove: true},
}

// prepare makes a fresh folder, and the save for it.
func (m *machine) prepare(w way) Save {
	root, err := filepath.EvalSymlinks(m.t.TempDir())
	m.must(err)
	m.must(os.MkdirAll(root+"/work/d", 0o755))
	m.root = root
	file := root + "/work/d/f"
	state, err := ParseLook(m.call("programs= root=" + shell.Quote(root) + "; cd \"$root\"\n" + w.setup + "\n" + Look(file, 0)))
	m.must(err)

	save := Removal(state.Version())
	if !w.remove {
		content, err := NewContent(strings.NewReader(strings.Repeat("x", w.size)))
		m.must(err)
		content.Mode = w.mode
		if save = (Save{Expect: state.Version(), Content: content}); state.Info == nil {
			save.Expect = ExpectAbsent
		}
	}
	save.Path, save.Real = file, file
	return save
}

// run saves, with meddle at that moment, and returns the names of all the moments.
func (m *machine) run(save Save, at int, meddle string) (Outcome, []string, error) {
	m.call(fmt.Sprintf("programs=$root/programs at=%d meddle=%s", at, shell.Quote(meddle)))
	outcome, err := save.Run(m.t.Context(), m.Bulk)
	programs, _ := os.ReadFile(m.root + "/programs")
	return outcome, strings.Fields(string(programs)), err
}

// outside makes a folder that no save may touch, and returns what describes it.
func (m *machine) outside() func() string {
	out, longAgo := m.root+"/out", time.Unix(1e9, 0)
	m.must(os.Mkdir(out, 0o750))
	m.must(os.WriteFile(out+"/f", []byte("theirs\n"), 0o640))
	m.must(os.Chtimes(out+"/f", longAgo, longAgo))
	m.must(os.Chtimes(out, longAgo, longAgo))
	return func() (description string) {
		for _, name := range []string{out, out + "/f"} {
			info, err := os.Lstat(name)
			if err != nil {
				return err.Error()
			}
			description += fmt.Sprintln(info.Name(), info.Mode(), info.Size(), info.ModTime().Unix())
		}
		return description
	}
}

func TestNoLinkThatAppearsDuringASaveLeadsItOutOfItsFolder(t *testing.T) {
	const link = `link() { [ ! -e "$1" ] || mv "$1" work/away; ln -s "$root/$2" "$1"; }; stage=$(echo work/d/.f.*); `
	meddlings := map[string]string{
		"the folder":           `link work/d out`,
		"the file":             `link work/d/f out/f`,
		"the file to a folder": `link work/d/f out`,
		"the stage":            `link "$stage" out`,
		"the staged file":      `[ ! -d "$stage" ] || stage=$stage/$(ls -A "$stage" | grep . || basename "$stage"); link "$stage" out/f`,
	}
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, w.sftp)
			outcome, moments, err := m.run(m.prepare(w), 0, "")
			if !outcome.Saved || len(moments) == 0 {
				t.Fatalf("left alone, the save ran %q and gave %v, %v", moments, outcome.Failure, err)
			}
			for name, meddle := range meddlings {
				for at, moment := range moments {
					save := m.prepare(w)
					describe := m.outside()
					before := describe()
					_, _, _ = m.run(save, at+1, link+meddle) // It may succeed or fail.
					if after := describe(); after != before {
						t.Errorf("a link for %s at moment %d (%s) changed\n%sto\n%s", name, at+1, moment, before, after)
					}
				}
			}
		})
	}
}

func TestAnUploadGoesToNoProcessThatHasTakenItsLendersPid(t *testing.T) {
	m := newMachine(t, true)
	save := m.prepare(way{size: inlineWrite + 1})
	describe := m.outside()
	before := describe()
	stranger := exec.CommandContext(t.Context(), "sleep", "600")
	stranger.Dir = m.root + "/out"
	m.must(stranger.Start())
	t.Cleanup(func() { _ = stranger.Wait() })
	m.call(fmt.Sprintf("lend_stage() { section lender; echo %d; }", stranger.Process.Pid))

	outcome, err := save.Run(t.Context(), m.Bulk)
	if after := describe(); !outcome.Saved || after != before {
		t.Errorf("the save gave %t, %v, and changed\n%sto\n%s", outcome.Saved, err, before, after)
	}
}

// dd, which replaces a subshell, is out of the hooks' sight.
func TestACommonSaveStartsFewProgramsAndLeavesNothingOpen(t *testing.T) {
	m := newMachine(t, false)
	for _, common := range []struct {
		way
		programs string
	}{{ways[0], "stat ln rm stat"}, {ways[2], "cp stat mv stat"}} {
		save := m.prepare(common.way)
		watched := []Watched{{Path: m.root}, {Path: m.root + "/absent"}}
		save.Trailer = Snapshot(watched)
		outcome, programs, err := m.run(save, 0, "")
		m.must(err)
		states, _ := ParseSnapshot(outcome.Reply, watched)
		if !outcome.Saved || outcome.State.Info.Size != 4 || states[m.root].Info.Type != Directory || states[m.root+"/absent"].Info != nil {
			t.Errorf("%s gave %+v and %+v", common.name, outcome, states)
		}
		if got := strings.Join(programs, " "); got != common.programs {
			t.Errorf("%s ran %s, want %s", common.name, got, common.programs)
		}
		if open := m.sh("ls -l /proc/$$/fd"); strings.Contains(open, m.root) {
			t.Errorf("after %s, a command would inherit\n%s", common.name, open)
		}
	}
}

func TestPrivateContentIsNeverStagedWhereOthersCanReadIt(t *testing.T) {
	m := newMachine(t, false)
	const findExposed = `find work -type d ! -perm -001 -prune -o -type f -size +0 -perm -004 -print >>exposed; ls -A work/d >>seen`
	for _, w := range []way{
		{name: "a private file", setup: oldFile + "; chmod 600 work/d/f", size: 4},
		{name: "a private mode", size: 4, mode: new(fs.FileMode(0o600))},
	} {
		_, moments, _ := m.run(m.prepare(w), 0, "")
		var seen string
		for at := range moments {
			_, _, err := m.run(m.prepare(w), at+1, findExposed)
			m.must(err)
			if exposed := m.sh("cat exposed"); exposed != "" {
				t.Errorf("%s: at moment %d, all could read %s", w.name, at+1, exposed)
			}
			seen += m.sh("cat seen")
		}
		if !strings.Contains(seen, ".tmpdir") {
			t.Errorf("%s: no stage was seen", w.name)
		}
	}
}
