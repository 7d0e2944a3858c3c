//go:build linux

package parity

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
)

func TestReadShowsTextAndRefusesTheRest(t *testing.T) {
	onEveryKind(t, scene{
		setup: `printf 'one\ntwo\nthree\n' >a.txt; : >empty; printf 'no newline' >bare; printf '\n\n' >blank
			printf 'one\r\ntwo\r\n' >crlf; printf 'a\rb\r' >cr; printf '\357\273\277bom\n' >bom; printf '\357\273\277\357\273\277x' >two-boms
			printf 'héllo 世界 🙂\n' >utf8; printf 'caf\351\n' >latin1; printf 'cut \344\270' >cut; printf '\355\240\200' >surrogate
			printf '\377\376h\0i\0' >utf16; printf 'a\0b' >binary; printf '\033[31mred\033[0m\b\f\177\n' >controls
			{ head -c 8191 /dev/zero | tr '\0' x; printf '\0'; } >nul-in-sample
			{ yes 1234567 | head -n 1024; printf 'late\0nul\n'; } >nul-after-sample
			seq 3000 >long; head -c 5000 /dev/zero | tr '\0' y >wide
			mkdir dir closed unlistable; mkfifo fifo; echo x >unreadable; echo x >closed/f; echo inside >unlistable/f
			chmod 0 unreadable closed; chmod 111 unlistable; echo home >~/note; echo tmp >/tmp/note`,
		rootSetup: `echo secret >roots; chmod 600 roots; echo shared >teams; chown other:team teams; chmod 640 teams`,
	}, func(p *twin) {
		p.same(read("a.txt"), "<path>/srv/app/a.txt</path>", "3: three")
		p.same(read("a.txt").With("offset", 2).With("limit", 1), "2: two", "!three")
		p.same(read("a.txt").With("offset", 9), "out of range")
		p.same(read("empty"), "total 0 lines")
		p.same(read("bare"), "1: no newline")
		p.same(read("blank"), "total 2 lines")
		p.same(read("crlf"), "1: one\n")
		p.same(read("cr"), "a\rb")
		p.same(read("bom"), "1: bom")
		p.same(read("two-boms"), "1: \ufeffx")
		p.same(read("utf8"), "世界 🙂")
		p.same(read("controls"), "\x1b[31m")
		p.same(read("long"), "offset=2001")
		p.same(read("long").With("offset", 2999), "3000: 3000")
		p.same(read("wide"), "truncated")
		p.same(read("nul-after-sample").With("offset", 1025), "late\x00nul")
		for _, name := range []string{"latin1", "cut", "surrogate"} {
			p.same(read(name), "invalid UTF-8")
		}
		for _, name := range []string{"binary", "utf16", "nul-in-sample", "/bin/sh"} {
			p.same(read(name), "binary file")
		}
		for _, name := range []string{"dir", "dir/", ".", "..", "/", "fifo", "/dev/null", "/dev/zero"} {
			p.same(read(name), "not a regular file")
		}
		for _, name := range []string{"missing", "no/such/folder", "/no/such", "$HOME/note"} {
			p.same(read(name), "not found")
		}
		// In a distribution, ~ means the home on purpose.
		if p.scene.wsl || *overWSL {
			p.differ(read("~/note"), "not found", "1: home")
		} else {
			p.same(read("~/note"), "not found")
		}
		for _, name := range []string{"unreadable", "closed/f", "closed/missing", "roots", "/etc/shadow", "/root/x"} {
			p.same(read(name), "permission denied")
		}
		p.same(read("a.txt/below"), "not a directory")
		p.same(read("a.txt/"), "1: one")
		p.same(read(""), "Error")
		p.same(read("  "), "Error")
		p.same(read("nul\x00name"), "Error")
		p.same(read(strings.Repeat("n", 256)), "ENAMETOOLONG")
		p.same(read("teams"), "1: shared")
		p.same(read("unlistable/f"), "1: inside")
		for _, name := range []string{"/srv/app/a.txt", "./a.txt", "dir/../a.txt", "../app/a.txt", "//srv//app/./a.txt", "missing/../a.txt", "/../srv/app/a.txt", "../../../../../../../../srv/app/a.txt"} {
			p.same(read(name), "1: one")
		}
		p.same(read("../../home/dev/note"), "1: home")
		p.same(read("/tmp/note"), "1: tmp")
		// These report a size of zero and still have content.
		p.same(read("/proc/sys/kernel/hostname"), "1: far")
		p.same(read("/proc/version"), "Linux version")
	})
}

func TestHugeFilesAreReadAndSaved(t *testing.T) {
	onEveryKind(t, scene{
		// From 10 MiB on, DSH streams a file.
		setup: `seq -f 'line %.0f of a file with 世界 in it' 400000 >huge; { cat huge; printf '\377'; } >huge-bad-end
			yes 123456789012345 | head -c 10485760 >at-limit; head -c 10485759 at-limit >below-limit
			head -c 12000000 /dev/zero | tr '\0' z >one-line; truncate -s 11M zeros; seq 200000 >medium`,
	}, func(p *twin) {
		p.same(read("huge").With("limit", 2), "of 400000")
		p.same(read("huge").With("offset", 399999), "400000: line 400000 of")
		p.same(read("huge-bad-end").With("limit", 1), "invalid UTF-8")
		p.same(read("at-limit").With("offset", 655360), "655360: 123456789012345")
		p.same(read("below-limit").With("offset", 655360), "655360: 123456789012345")
		p.same(read("one-line"), "truncated")
		p.same(read("zeros"), "binary file")
		p.same(edit("huge", "line 250000 of", "the middle of"), "updated")
		p.same(read("huge").With("offset", 250000).With("limit", 1), "the middle of")
		p.same(write("at-limit", "small now\n"), "Updated file")
		p.same(read("medium").With("limit", 1), "1: 1")
		p.same(edit("medium", "\n199999\n", "\nalmost\n"), "updated")
		p.same(editor("view", "/srv/app/medium").With("view_range", []int{199998, 200000}), "almost")
		p.same(write("big", strings.Repeat("'quoted' \\ \"100%\" 世界\n", 20000)), "Created file")
	})
}

func TestReadImageShowsThePicture(t *testing.T) {
	var picture bytes.Buffer
	gray := image.NewGray(image.Rect(0, 0, 48, 32))
	for i := range gray.Pix {
		gray.Pix[i] = byte(i * i)
	}
	check(t, png.Encode(&picture, gray))

	play(t, scene{
		machine: testhost.Config{HomeFiles: map[string]string{"home.png": picture.String()}},
		setup: `cp ~/home.png a.png; cp a.png wrong.jpg; cp a.png closed.png; chmod 0 closed.png; ln -s a.png link.png
			head -c 60 a.png >cut.png; echo text >text.png; : >empty.png; mkdir dir.png; mkfifo fifo.png; truncate -s 40M huge.png`,
		dsh: dsh.Options{Images: true},
	}, func(p *twin) {
		p.same(readImage("a.png"), "48x32")
		p.told("data:image/")
		p.same(readImage("link.png"), "48x32")
		p.same(readImage("/home/dev/home.png"), "48x32")
		p.same(readImage("missing.png"), "not found")
		p.same(readImage("closed.png"), "permission denied")
		p.same(readImage("huge.png"), "exceeds")
		for _, name := range []string{"dir.png", "fifo.png"} {
			p.same(readImage(name), "not a regular file")
		}
		for _, name := range []string{"wrong.jpg", "cut.png", "text.png", "empty.png"} {
			p.same(readImage(name), "Error")
		}
		p.same(read("a.png"), "binary file")
		// Seeing a picture counts as having read it.
		p.same(write("a.png", "text now\n"), "Updated file")
	})
}

func TestOddNamesReachTheirOwnFiles(t *testing.T) {
	play(t, scene{}, func(p *twin) {
		for _, name := range []string{
			"with space", " leading", "trailing ", "it's", `"quoted"`, `back\slash`, "$HOME", "$(touch run)", "`touch run`", "a;b&c|d>e",
			"*", "[ab]?", "{a,b}", "-rf", "-", "--", "~", "#", "%s%n%2F", "C:x", "tab\there", "new\nline", "ends\n", "cr\r",
			"世界/🙂", "e\u0301", "\u00e9", "CASE", "case", "...", "dot.", "CON", "-dir/-file", "line\ndir/f", ".dshremote", strings.Repeat("n", 180),
		} {
			if name == "~" && *overWSL {
				name = "./~"
			}
			p.same(write(name, "first "+name), "Created file")
			p.same(edit(name, "first", "second"), "updated")
			p.same(read(name), "second")
		}
		p.same(glob("*"), "with space", "-dir/-file")
		p.same(grep("second"), "Found 35 matches")
		p.same(editor("view", "/srv/app"), "with space")
		p.same(bash("ls -Ab").With("workdir", "line\ndir"), "f")
		p.sh(`echo third >"$(printf 'bad\377name')"`)
		p.same(glob("bad*"), "bad\ufffdname")
		p.same(editor("view", "/srv/app"), "bad\ufffdname")
		p.same(grep("third"))
	})
}

func TestAWorkspaceMayHaveAnOddName(t *testing.T) {
	const dir = "/srv/app/it's 世界: {x} $y %41/CON."
	play(t, scene{
		setup: `mkdir -p "it's 世界: {x} \$y %41/CON./sub"; cd it*/CON.; mkdir ../.git
			echo above >../AGENTS.md; echo nested rule >sub/AGENTS.md; echo text >sub/a.txt`,
		dsh: dsh.Options{Dir: dir},
	}, func(p *twin) {
		p.told("above")
		p.same(bash("pwd; echo made >made"), dir)
		p.same(bash("pwd").With("workdir", "sub"), dir+"/sub")
		p.same(read("sub/a.txt"), dir+"/sub/a.txt")
		p.told("nested rule")
		p.same(edit(dir+"/sub/a.txt", "text", "new"), "updated")
		p.same(write("100%: b?.txt", "b"), "Created file")
		p.same(read("../AGENTS.md"), "above")
		p.same(grep("new").With("path", dir), "sub/a.txt")
		p.same(glob("*.txt").With("path", dir+"/sub"), "sub/a.txt")
	})
}
