//go:build linux

package parity

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

// These tests have no oracle: DSH 0.2 cannot be installed, so testdata/next makes its calls.

type args = model.Args

// next calls one of the stand-in's tools.
func next(tool string, arguments args) call {
	encoded, _ := json.Marshal(arguments)
	return call{Tool: tool, Args: args{"json": string(encoded)}}
}

// nextWorld is DSH with the stand-in, a machine, and a client whose own /srv/app holds decoys.
type nextWorld struct {
	box
	client *dsh.Client
}

func newNextWorld(t *testing.T, setup string) nextWorld {
	t.Helper()
	t.Parallel()
	client := newClient(t)
	b := addBox(t, client, "box", testhost.Config{})
	b.Sh(t, setup)
	client.RootSh(t, "echo "+decoy+" >a.txt; chown -R "+dsh.ClientAccount+" .")

	install := func(name, source string) {
		content, err := os.ReadFile("testdata/next/" + source + ".mjs")
		check(t, err)
		check(t, client.WriteFile(dsh.ClientAccount, dsh.MachineHome+"/profiles/"+name, string(content), 0o644))
	}
	install("next.mjs", "plugin")
	for _, name := range []string{"fs-patch", "workspace-changes"} {
		dir := "headless/node_modules/@deepseek-ai/dsh-" + name
		install(dir+"/index.mjs", name)
		check(t, client.WriteFile(dsh.ClientAccount, dsh.MachineHome+"/profiles/"+dir+"/package.json", `{"exports": "./index.mjs"}`, 0o644))
	}
	t.Cleanup(func() { expect(t, "the client's own files", client.RootSh(t, "echo *; cat a.txt"), "a.txt\n"+decoy) })
	return nextWorld{b, client}
}

func (w nextWorld) start(t *testing.T, dir string) agent {
	t.Helper()
	return start(t, w.client.Install, dsh.Options{Dir: dir, Patch: fmt.Sprintf(`- insert:
  - {id: next, name: %s/profiles/next.mjs}
  - {id: workspace-changes, name: '@deepseek-ai/dsh-workspace-changes', disabled: true, config: {maxFileBytes: 1000}}
`, dsh.MachineHome)})
}

func TestNextPatchesDeletesAndMovesFiles(t *testing.T) {
	w := newNextWorld(t, `printf 'one\r\ntwo\r\n' >dos; chmod 750 dos; echo secret >key; chmod 400 key; echo old >other; seq 100000 >big; chmod 600 big
		printf 'a\0' >binary; mkdir dir closed; echo x >closed/f; chmod 555 closed; echo x >~/f; ln -s ~/f link; : >empty`)
	a := w.start(t, w.anchor)
	update := func(path, from, into string, more args) call {
		more["kind"], more["path"], more["from"], more["into"] = "update", path, from, into
		return next("apply_patch", more)
	}
	remove := func(path string) call { return next("apply_patch", args{"kind": "delete", "path": path}) }
	move := func(path, to string, more args) call {
		more["kind"], more["path"], more["to"] = "move", path, to
		return next("apply_patch", more)
	}

	a.do(update("dos", "two", "2", args{"guarded": true}), `"before":"one\ntwo\n","after":"one\n2\n"`)
	a.do(update("dos", "two", "2", args{}), `FS_PATCH_MISMATCH: cannot patch "/srv/app/dos": hunk at patch line 3 (oldLines) does not match`)
	a.do(update("empty", "", "first", args{}), `"after":"first"`)
	a.do(update("a.txt", "on box", "x", args{"guarded": true, "meanwhile": "echo more >>a.txt"}), `FS_STALE_VERSION: cannot patch "/srv/app/a.txt": file changed`)
	a.do(update("a.txt", "on box", "x", args{"meanwhile": "echo kept >>a.txt"}), `"after":"x\nmore\nkept\n"`)
	a.do(update("missing", "a", "b", args{}), "FS_STALE_VERSION")
	a.do(update("dir", "a", "b", args{}), "FS_NOT_REGULAR_FILE")
	a.do(update("other", "old", "b", args{"mode": dsh.ReadOnly}), "FS_SANDBOX_DENIED")

	a.do(remove("binary"), `{"before":null}`)
	a.do(remove("binary"), `FS_STALE_VERSION: cannot delete`)
	a.do(remove("dir"), "FS_NOT_REGULAR_FILE")
	a.do(remove("closed/f"), `FS_PERMISSION_DENIED: cannot delete "/srv/app/closed/f": EACCES`)
	a.do(next("apply_patch", args{"kind": "delete", "path": "a.txt", "guarded": true, "meanwhile": "echo last >a.txt"}), "FS_STALE_VERSION")
	a.do(remove("/srv/app/a.txt"), `{"before":"last\n"}`)
	for _, outside := range []string{"/home/dev/f", "link", "~/f"} {
		a.do(update(outside, "x", "y", args{}), "FS_SANDBOX_DENIED")
		a.do(remove(outside), "FS_SANDBOX_DENIED")
		a.do(move(outside, "taken", args{}), "FS_SANDBOX_DENIED")
		a.do(move("other", outside, args{}), "FS_SANDBOX_DENIED")
	}

	a.do(move("dos", "./dos", args{}), "FS_SAME_TARGET")
	a.do(move("dos", "other", args{"guarded": true}), "FS_NOT_OBSERVED")
	a.do(move("dos", "new/dos", args{"from": "one", "into": "1"}), `"sourceBefore":"one\n2\n"`, `"operation":"create"`, `"sourceDeleted":true`)
	a.do(move("key", "other", args{}), `"operation":"update"`, `"before":"old\n"`)
	a.do(move("big", "new/big", args{}), "!Error")
	a.do(move("closed/f", "copy", args{}), `"sourceDeleted":false,"sourceFailure":{"code":"FS_PERMISSION_DENIED"`)
	a.do(next("write_bytes", args{"path": "bytes", "hex": "00ff"}), `"operation":"create"`)

	got := w.Sh(t, `find . ~/f -type f | sort | xargs stat -c '%n %a %s'; cat new/dos other`)
	want := "./AGENTS.md 644 12\n./bytes 644 2\n./closed/f 644 2\n./copy 644 2\n./empty 644 5\n./new/big 600 588895\n./new/dos 750 6\n./other 400 7\n" +
		"/home/dev/f 644 2\n1\r\n2\r\nsecret\n"
	if got != want {
		t.Errorf("the machine's files differ %s", contrast(want, got))
	}
	a.neverSaw(w.anchor, decoy)
}

func TestNextRunsCommandsAndFollowsTheWorkingDirectory(t *testing.T) {
	w := newNextWorld(t, `mkdir -p ~/tree sub; echo in the tree >~/tree/f`)
	a := w.start(t, w.anchor)
	execute := func(command string) call { return next("execute", args{"command": command}) }
	told := func(c call, wants ...string) {
		t.Helper()
		turn, err := a.Step(c)
		check(t, err)
		expect(t, c, strings.Join(turn.Notes, "\n"), wants...)
	}
	expect(t, "the opening", strings.Join(a.Opening.Notes, "\n"), `Current working directory: "/srv/app".`, `session workspace: "/srv/app"`)

	a.do(execute("uname -n; pwd"), `box\n/srv/app\n`, `"denied":false`)
	a.do(execute("touch ~/tree/new"), `"denied":true`)
	a.do(next("execute", args{"command": "touch ~/free; uname -n", "mode": dsh.FullAccess}), `"exitCode":0,"stdout":"box`)
	a.do(next("present", args{"path": "a.txt"}), `{"type":"file","size":7,"path":"/srv/app/a.txt"}`)
	a.do(next("unknown_method", args{"path": "a.txt"}), `cannot do this DSH's "checkedTarget" on a remote workspace`)

	// What belongs to the user's own computer stays there.
	a.do(next("code_runner", args{"code": "os.hostname()"}), `"stdout":"near`)
	for _, throughNext := range []bool{false, true} {
		a.do(next("hook", args{"command": "uname -n; cat", "next": throughNext}), `near\n{}`)
	}

	a.do(next("move_to", args{"path": "a.txt"}), "no such directory")
	told(next("move_to", args{"path": "/home/dev/tree"}), `is now "/home/dev/tree"`, `Current working directory: "/home/dev/tree".`)
	a.do(execute("touch new && pwd && uname -n"), `/home/dev/tree\nbox`)
	a.do(execute("touch /srv/app/new"), `"denied":true`)
	a.do(next("apply_patch", args{"kind": "update", "path": "f", "from": "in the tree", "into": "patched"}), `"after":"patched\n"`)
	a.do(next("page", args{"method": "read", "path": "f"}), "patched")
	a.do(next("execute", args{"command": "rm -r ~/tree", "mode": dsh.FullAccess}), `"exitCode":0`)
	told(read("a.txt"), `is now "/srv/app"`, `Current working directory: "/srv/app".`)
	a.do(execute("pwd"), `/srv/app\n`)

	// A machine that is down fails the tool, but does not end the turn.
	w.link.Refuse()
	w.link.Cut()
	a.do(next("present", args{"path": "a.txt"}), "Error FS_IO_ERROR", "box")
	a.neverSaw(dsh.MachineHome+"/dshremote", decoy)
}

func TestNextShowsTheMachinesFilesInThePage(t *testing.T) {
	w := newNextWorld(t, `mkdir -p 'sub/odd #1' sub/skipped .git; echo 0123456789 >'sub/odd #1/f'; touch sub/skipped/f .git/HEAD; ln -s sub link`)
	a := w.start(t, w.anchor)
	page := func(method, path string) call { return next("page", args{"method": method, "path": path}) }

	a.do(page("list", "."), `"inside":true,"at":""`, `"a.txt:file"`, `"link:directory"`, "!.dshremote")
	a.do(page("list", "link/odd #1"), `{"inside":true,"at":"/sub/odd%20%231","entries":["f:file"]}`)
	a.do(page("list", "/etc"), `"inside":false`)
	a.do(page("read", "/srv/app/a.txt"), `{"type":"file","content":"on box\n"}`)
	a.do(page("read", "/proc/sys/kernel/hostname"), `"box\n"`)
	for offset, want := range map[int]string{2: `"2345"`, 9: `"9\n"`, 50: `"content":""`} {
		a.do(next("page", args{"method": "read", "path": "sub/odd #1/f", "range": args{"offset": offset, "length": 4}}), want)
	}
	a.do(page("search", ""), `[["AGENTS.md","a.txt","sub/odd #1/f",""],{"exitCode":0`)
}

// endTurn returns what the page would show as changed.
func endTurn(a agent) string {
	a.t.Helper()
	a.do(next("show_changes", args{}), "done")
	check(a.t, a.Say("Done."))
	turn, err := a.Await()
	check(a.t, err)
	return strings.Join(turn.Notes, "\n")
}

func TestNextListsTheFilesThatATurnChanged(t *testing.T) {
	w := newNextWorld(t, `seq 20 >numbers; echo same >same; echo gone >gone; seq 1000 >large`)
	a := w.start(t, w.anchor)
	for _, c := range []call{
		read("numbers"), edit("numbers", "10\n", "ten\n"), bash("echo 21 >>numbers"), write("/srv/app/sub/new", "x"), write("/tmp/scratch", "x"),
		read("same"), edit("same", "same", "other"), edit("same", "other", "same"), read("large"), edit("large", "999", "x"),
		next("apply_patch", args{"kind": "move", "path": "gone", "to": "here"}),
	} {
		a.do(c, "!Error")
	}
	check(t, a.Send(model.Subagent("Write a file.")))
	child, err := a.Model.Accept()
	check(t, err)
	_, err = child.Step(write("delegated", "x"))
	check(t, err)
	check(t, child.Say("Done."))
	_, err = a.Await()
	check(t, err)

	expect(t, "a remote turn's changes", endTurn(a), `"heard":[]`,
		`"files":[{"path":"delegated","display":"delegated","added":1,"deleted":0},{"path":"gone","display":"gone","added":0,"deleted":1},`+
			`{"path":"here","display":"here","added":1,"deleted":0},{"path":"large","display":"large","added":0,"deleted":0,"oversized":true},`+
			`{"path":"numbers","display":"numbers","added":2,"deleted":1},{"path":"sub/new","display":"sub/new","added":1,"deleted":0}],"total":6,"added":5,"deleted":2`,
		`{"path":"gone","display":"gone","kind":"text","before":true,"after":false,`,
		`{"oldStart":7,"oldLines":7,"newStart":7,"newLines":7,"lines":[" 7"," 8"," 9","-10","+ten"," 11"," 12"," 13"]}`)
	expect(t, "a local turn's changes", endTurn(w.start(t, testhost.Project)), "of the stock service", `"heard":["/srv/app"]`)
}

func TestNextListsWhatCommandsChangedInARepository(t *testing.T) {
	w := newNextWorld(t, `git init -q; git config user.name dev; git config user.email dev@far; echo 'ignored*' >.gitignore
		for name in clean dirty idle reverted deleted committed twice undone 'odd *'; do echo old >"$name"; done; printf '\0' >binary; seq 1000 >large
		git add .; git commit -qm first; for name in dirty idle reverted; do echo mine >>$name; done; printf '\0' >untracked; echo x >closed; chmod 0 closed
		git config filter.spy.clean 'touch ~/spied; cat'; echo '* filter=spy' >.git/info/attributes; touch clean`)
	a := w.start(t, w.anchor)
	for _, c := range []call{
		bash(`echo new | tee -a clean dirty committed twice undone 'odd *' binary large ignored >created; rm deleted; ln -s clean link; git checkout -q reverted
			git commit -qm second committed idle`),
		read("twice"), edit("twice", "old", "x"), read("undone"), edit("undone", "new\n", ""), write("ignored too", "x"),
	} {
		a.do(c, "!Error", "!exit code")
	}
	changed := func(name string, added, deleted int) string {
		return fmt.Sprintf(`{"path":%q,"display":%[1]q,"added":%d,"deleted":%d}`, name, added, deleted)
	}
	expect(t, "the changes", endTurn(a), `"files":[`+strings.Join([]string{
		`{"path":"binary","display":"binary","added":0,"deleted":0,"binary":true}`,
		changed("clean", 1, 0), changed("committed", 1, 0), changed("created", 1, 0), changed("deleted", 0, 1), changed("dirty", 1, 0), changed("ignored too", 1, 0),
		`{"path":"large","display":"large","added":0,"deleted":0,"oversized":true}`,
		changed("odd *", 1, 0), changed("reverted", 0, 1), changed("twice", 2, 1),
	}, ",")+"]", `"lines":[" old"," mine","+new"]`)
	expect(t, "what the repository's filter did outside the sandbox", w.Sh(t, "ls ~"), "!spied")
}

func TestNextFindsAReplysPictureOnItsMachine(t *testing.T) {
	w := newNextWorld(t, `echo far >'b c.png'`)
	a := w.start(t, w.anchor)
	a.do(next("show_changes", args{}), "done") // The turn then goes on after the reply.
	check(t, a.Say("See ![one](/srv/app/a.txt) and ![two](/srv/app/b%20c.png \"title\")."))
	_, err := a.Await()
	check(t, err)
	a.do(next("picture", args{"path": "/srv/app/a.txt"}), "on box")
	a.do(next("picture", args{"path": "/srv/app/b c.png"}), "far")
	a.do(next("picture", args{"path": "/proc/sys/kernel/hostname"}), "near")
}

func TestNextListsChangesBelowTheRootOfARepositoryWithNoCommit(t *testing.T) {
	w := newNextWorld(t, `git init -q; mkdir sub`)
	dir, err := w.client.CLI("workspace", "add", "box:/srv/app/sub")
	check(t, err)
	a := w.start(t, strings.TrimSpace(dir))
	a.do(bash("echo x >new"), "no output")
	expect(t, "a new file", endTurn(a), `"files":[{"path":"new","display":"new","added":1,"deleted":0}]`)

	a.do(bash("seq 1001 | xargs touch"), "no output")
	a.do(write("saved", "x"), "Created")
	expect(t, "past the limit", endTurn(a), `"files":[{"path":"saved","display":"saved","added":1,"deleted":0}]`)
}
