//go:build linux

package parity

import (
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
)

const (
	stale  = "changed since it was read"
	denied = "[sandbox: file access denied"
)

func TestWriteCreatesAndReplacesFiles(t *testing.T) {
	onEveryKind(t, scene{
		setup: `echo old >a.txt; printf 'a\0b' >binary; printf 'a\r\nb\r\n' >crlf; mkdir dir sealed; mkfifo fifo
			for mode in 755 600 444 640; do echo old >mode$mode; chmod $mode mode$mode; done
			echo old >unreadable; chmod 0 unreadable; chmod 555 sealed`,
	}, func(p *twin) {
		p.same(write("new.txt", "one\n"), "Created file")
		p.same(write("new.txt", "two\n"), "Updated file")
		p.same(write("new.txt", "two\n"), "Updated file")
		p.same(write("deep/er/still/f", "x"), "Created file")
		p.same(write("/srv/app/dir/../absolute", "x"), "Created file")
		p.same(write("slash/", "x"), "Created file")
		p.same(write("empty", ""), "Created file")
		p.same(write("bytes", "nul\x00 \x01\x7f \\0 \\n %s %% ' \" ` $x \r\n\ufeff世界🙂\n\n\n"), "Created file")
		p.same(write("dash", "-n"), "Created file")
		p.same(write("a.txt", "unread"), "without reading")
		p.same(read("a.txt"), "old")
		p.same(write("a.txt", ""), "Updated file")
		p.same(read("crlf"), "2: b")
		p.same(write("crlf", "now\nunix\n"), "Updated file")
		p.same(read("binary"), "binary file")
		p.same(write("binary", "text"), "without reading")
		p.same(write("unreadable", "x"), "without reading")
		for _, name := range []string{"mode755", "mode600", "mode444", "mode640"} {
			p.same(read(name), "old")
			p.same(write(name, "new\n"), "Updated file")
			p.same(edit(name, "new", "newer"), "updated")
		}
		for _, name := range []string{"dir", ".", "fifo"} {
			p.same(write(name, "x"), "not a regular file")
		}
		p.same(write("a.txt/below", "x"), "not a directory")
		p.same(write("a.txt/far/below", "x"), "not a directory")
		p.same(write("sealed/f", "x"), "permission denied")
		p.same(write("sealed/sub/f", "x"), "permission denied")
		p.same(write("", "x"), "Error")
		p.same(read("absent"), "not found")
		p.same(write("absent", "x"), "Created file")
	})
}

func TestEditMatchesLiterallyAndKeepsLineEndings(t *testing.T) {
	play(t, scene{
		setup: `printf 'one two\ntwo three\naaaa\n' >a.txt; printf 'one\r\ntwo\r\nthree\r\n' >crlf; printf 'a\r\nb\r\nc\nd\r\n' >mostly-crlf
			printf 'a\nb\r\nc\nd\n' >mostly-lf; printf 'a\r\nb\n' >tie; printf '\357\273\277a\nb\n' >bom; printf 'a\rb\r\r\nc' >cr
			{ yes x | head -n 2100; yes y | head -n 5000 | sed 's/$/\r/'; echo a; } >lf-head
			{ yes 世界世界世界 | head -n 250; yes y | head -n 900 | sed 's/$/\r/'; echo a; } >wide-head
			{ yes 1234567 | head -n 1024; printf 'a\0\n'; } >late-nul; : >empty; mkdir dir`,
	}, func(p *twin) {
		p.same(edit("a.txt", "one", "1"), "requires reading")
		p.same(edit("missing", "a", "b"), "requires reading")
		p.same(read("missing"), "not found")
		p.same(edit("missing", "a", "b"), "not found")
		p.same(edit("dir", "a", "b"), "Error")
		p.same(read("a.txt"), "aaaa")
		p.same(edit("a.txt", "four", "4"), "not found")
		p.same(edit("a.txt", "two", "2"), "2 times")
		p.same(edit("a.txt", "aa", "b"), "2 times")
		p.same(edit("a.txt", "aaa", "b"), "updated")
		p.same(edit("a.txt", "", "x"), "Error")
		p.same(edit("a.txt", "one", "one"), "Error")
		p.same(edit("a.txt", "o.e", "x"), "not found")
		p.same(edit("a.txt", "one", `$& $1 $$ \1 & 世界`), "updated")
		p.same(edit("a.txt", "two", "two two").With("replace_all", true), "All occurrences")
		p.same(edit("a.txt", "nowhere", "x").With("replace_all", true), "not found")
		p.same(edit("/srv/app/a.txt", "two\r\ntwo", "joined\r\nagain"), "updated")
		p.same(edit("./a.txt", "ba\n", ""), "updated")
		p.same(read("a.txt"), "$& $1 $$")
		p.same(read("crlf"), "three")
		p.same(edit("crlf", "one\ntwo", "1\n1.5\n2"), "updated")
		p.same(edit("crlf", "2\r\nthree", "2\r\n3"), "updated")
		p.same(bash("od -c crlf"), `1  \r  \n`)
		for _, name := range []string{"mostly-crlf", "mostly-lf", "tie", "bom", "cr", "lf-head", "wide-head"} {
			p.same(read(name).With("limit", 1), "1: ")
			p.same(edit(name, "a", "new\nlines"), "updated")
		}
		p.same(read("late-nul").With("limit", 1), "1234567")
		p.same(edit("late-nul", "a", "b"), "binary file")
		p.same(read("empty"), "total 0 lines")
		p.same(edit("empty", "a", "b"), "not found")
		p.same(write("fresh", "a\r\nb\r\n"), "Created file")
		p.same(edit("fresh", "a\nb\n", "\x00"), "updated")
		p.same(edit("fresh", "\x00", "text"), "binary file")
	})
}

func TestAStaleSaveIsRefused(t *testing.T) {
	onEveryKind(t, scene{}, func(p *twin) {
		for _, change := range []string{
			`echo longer content >f`,
			`cp -p f stamp; echo wxyz >f; touch -r stamp f`, // same size, same mtime
			`cp -p f twin; mv twin f`,
			`touch f`,
			`chmod 600 f`,
			`ln f second; rm second`,
		} {
			p.sh(`rm -f f stamp; echo abcd >f; touch -d @1700000000 f`)
			p.same(read("f"), "abcd")
			p.sh(change)
			p.same(edit("f", "abcd", "mine"), stale)
			p.same(edit("f", "no match", "mine"), stale)
			p.same(write("f", "mine"), stale)
			p.same(read("f"), "1: ")
			p.same(write("f", "mine\n"), "Updated file")
		}

		p.same(bash("echo ours >f"), "no output")
		p.same(edit("f", "ours", "x"), stale)
		p.same(read("f"), "ours")
		p.same(edit("f", "ours", "mine"), "updated")
		p.sh("echo them >f")
		p.same(edit("f", "them", "x"), stale)
		p.same(read("f"), "them")

		p.sh("rm f")
		p.same(edit("f", "them", "x"), stale)
		p.same(write("f", "x"), "no longer exists")
		p.same(read("f"), "not found")
		p.sh("echo raced >f")
		p.same(write("f", "x"), "without reading")
		p.same(read("f"), "raced")
		p.sh("rm f; mkdir f")
		p.same(write("f", "x"), "not a regular file")
		p.same(edit("f", "raced", "x"), "not a regular file")
		p.sh("rmdir f; mkfifo f")
		p.same(write("f", "x"), "not a regular file")
		p.same(read("f"), "not a regular file")

		p.same(write("d/g", "one"), "Created file")
		p.sh("rm -r d")
		p.same(write("d/g", "two"), "no longer exists")
		p.sh("echo file >d")
		p.same(edit("d/g", "one", "two"), "not a directory")
		p.same(read("d/g"), "not a directory")

		// Renaming a folder changes nothing about the files in it.
		p.same(write("e/g", "one"), "Created file")
		p.sh("mv e away; mv away e")
		p.same(edit("e/g", "one", "two"), "updated")
		p.sh("chmod 0 e")
		p.same(edit("e/g", "two", "three"), "permission denied")
	})
}

func TestSymlinksAreFollowedAndKept(t *testing.T) {
	play(t, scene{
		setup: `mkdir -p real/deep other ~/out; for f in a b c real/f real/up other/f ~/out/f /tmp/f; do echo "in $f" >$f; done
			ln -s a link; ln -s link chain; ln -s /srv/app/b absolute; ln -s c alias; ln -s real dir; ln -s real/deep deep; ln -s a moving
			ln -s nowhere dangling; ln -s no/where dangling-dir; ln -s ~/out/new dangling-out; ln -s loop loop; ln -s pong ping; ln -s ping pong
			ln -s ~/out out; ln -s ~/out/f out-file; ln -s /tmp/f tmp-file; ln -s /srv/app ~/back; ln -s a/x through-file; ln -s . self`,
	}, func(p *twin) {
		p.same(read("chain"), "<path>/srv/app/chain</path>", "in a")
		p.same(edit("link", "in a", "by link"), "updated")
		p.same(edit("a", "by link", "directly"), "updated")
		p.same(write("self/self/chain", "by chain\n"), "Updated file")
		p.same(read("absolute"), "in b")
		p.same(write("b", "b again\n"), "Updated file")

		// An alias that the agent has never named leads to a file that it has read.
		p.same(read("c"), "in c")
		p.same(write("alias", "by alias\n"), "Updated file")
		p.same(read("real/f"), "in real/f")
		p.same(edit("dir/f", "in", "through"), "updated")
		p.same(edit("/home/dev/back/real/f", "through", "from outside"), "updated")
		p.same(write("dir/new/f", "x"), "Created file")
		p.same(edit("real/new/f", "x", "y"), "updated")
		p.same(read("deep/../up"))
		p.same(read("deep/../a"))
		p.same(write("deep/../made", "x"), "Created file")

		p.same(read("dangling"), "not found")
		p.same(write("dangling", "x"), "Error")
		p.same(write("dangling-dir/f", "x"), "Error")
		p.same(write("dangling-out", "x"), "Error")
		for _, name := range []string{"loop", "ping", "loop/f"} {
			p.same(read(name), "ELOOP")
			p.same(write(name, "x"), "ELOOP")
			p.same(edit(name, "a", "b"), "ELOOP")
		}
		p.same(read("through-file"), "not a directory")
		p.same(write("through-file", "x"), "not a directory")

		p.same(read("out-file"), "in /home/dev/out/f")
		p.same(write("out-file", "x"), denied)
		p.same(edit("out/f", "in", "x"), denied)
		p.same(write("out/new", "x"), denied)
		p.same(write("out/sub/new", "x"), denied)
		p.same(read("tmp-file"), "in /tmp/f")
		p.same(edit("tmp-file", "in", "still in"), "updated")

		// Links change between steps.
		p.same(read("moving"), "by chain")
		p.sh("ln -sfn other/f moving")
		p.same(edit("moving", "by chain", "x"), "requires reading")
		p.same(write("moving", "x"), "without reading")
		p.sh("ln -sfn b moving")
		p.same(edit("moving", "b again", "b by the moved link"), "updated")
		p.sh("ln -sfn ~/out/f moving")
		p.same(write("moving", "x"), denied)
		p.same(read("dir/f"), "from outside")
		p.same(bash("ln -sfn other dir"), "no output")
		p.same(write("dir/f", "x"), "without reading")
		p.same(read("dir/f"), "in other/f")
		p.sh("mv other ~/moved; ln -s ~/moved other")
		p.same(edit("other/f", "in", "x"), "requires reading")
		p.same(write("other/f", "x"), denied)
		p.same(write("other/new", "x"), denied)
		p.sh("rm c; ln -s b c")
		p.same(write("c", "c is b now\n"), "Updated file")
		p.sh("rm link; echo plain >link")
		p.same(write("link", "x"), "without reading")
	})
}

func TestTheEditorViewsCreatesReplacesAndInserts(t *testing.T) {
	play(t, scene{
		setup: `printf 'one\n\ttwo\nthree\n' >a.txt; printf 'a\r\nb\r\n' >crlf; printf '\357\273\277a\n' >bom; printf 'a\0' >binary; : >empty; seq 9000 >long
			mkdir -p tree/sub/deeper tree/node_modules/x tree/.hidden tree/void broken/closed looped; cd tree
			touch B a _c 10 9 é Z.txt .dot sub/f sub/deeper/g; ln -s a link; ln -s sub dirlink; ln -s gone dangling; mkfifo fifo
			cd ..; chmod 0 broken/closed; ln -s loop looped/loop; ln -s a.txt link`,
	}, func(p *twin) {
		const a = "/srv/app/a.txt"
		replace := func(path, old, replacement string) call {
			return editor("str_replace", path).With("old_str", old).With("new_str", replacement)
		}
		insert := func(path string, line int) call {
			return editor("insert", path).With("insert_line", line).With("new_str", "inserted")
		}
		create := func(path string) call { return editor("create", path).With("file_text", "made\n") }

		p.same(replace(a, "one", "1"), "requires reading")
		p.same(editor("view", a), "three")
		p.same(editor("view", a).With("view_range", []int{2, -1}), "two", "!one")
		p.same(editor("view", a).With("view_range", []int{7, 8}), "Invalid")
		p.same(editor("view", "a.txt"), "not an absolute path")
		p.same(replace(a, "one", "$& 1"), "edited")
		p.same(replace(a, "t", "T"), "Multiple occurrences")
		p.same(replace(a, "four", "4"), "did not appear")
		p.same(insert(a, 0), "edited")
		p.same(insert("/srv/app/link", 3), "edited")
		p.same(insert(a, 99), "Invalid")
		p.same(edit("a.txt", "three", "3"), "updated")
		p.sh("echo more >>a.txt")
		p.same(insert(a, 1), stale)
		p.same(replace(a, "more", "less"), stale)
		for _, name := range []string{"/srv/app/crlf", "/srv/app/bom", "/srv/app/empty"} {
			p.same(editor("view", name), "content of")
			p.same(insert(name, 1), "edited")
		}
		p.same(editor("view", "/srv/app/long"), "clipped")
		p.same(editor("view", "/srv/app/binary"), "binary file")
		p.same(editor("view", "/srv/app/missing"), "does not exist")
		p.same(editor("view", "/srv/app/tree/fifo"), "not a regular file")
		p.same(editor("view", "/srv/app/tree"), "sub/deeper", "!deeper/g", "!.hidden\n")
		p.same(editor("view", "/srv/app/tree/dirlink"), "dirlink/f")
		p.same(editor("view", "/srv/app/tree/void/"), "void")
		p.same(editor("view", "/srv/app/broken"), "permission denied")
		p.same(editor("view", "/srv/app/looped"), "Error")
		p.same(create("/srv/app/new/f"), "created")
		p.same(create("/srv/app/new/f"), "already exists")
		p.same(replace("/srv/app/new/f", "made", "changed"), "edited")
		p.same(create("/tmp/f"), "created")
		p.same(create("/home/dev/f"), denied)
		p.same(editor("view", "/proc/sys/kernel/hostname"), "far")
	})
}

func TestAFullDiskLeavesTheOriginal(t *testing.T) {
	play(t, scene{
		rootSetup: `mkdir small frozen; mount -t tmpfs -o size=16k,uid=4000 tmpfs small; mount -t tmpfs -o uid=4000 tmpfs frozen
			echo old >small/f; echo old >frozen/f; chown dev: small/f frozen/f; head -c 12288 /dev/zero >small/filler; mount -o remount,ro frozen`,
		dsh: dsh.Options{Mode: dsh.FullAccess},
	}, func(p *twin) {
		p.same(read("small/f"), "old")
		p.same(write("small/f", "new"), "no space left")
		p.same(edit("small/f", "old", "new"), "no space left")
		p.same(write("small/g", "new"), "no space left")
		p.same(read("frozen/f"), "old")
		p.same(edit("frozen/f", "old", "new"), "read-only file system")
		p.same(write("frozen/g", "new"), "read-only file system")
	})
}
