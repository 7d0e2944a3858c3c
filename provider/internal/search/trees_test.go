//go:build linux

package search

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

var (
	folderNames = []string{"src", "src", "a", "b", "build", ".hid", "node_modules", "sp ace", "new\nline", "é", "-dash", "c:1", "[x]"}
	fileNames   = []string{
		"a", "a.go", "b.go", "c.ts", "x.log", "keep.log", ".env", ".dot.", "build", "é.go", "\xff.go", "q'\"$x.ts", "n\nl.go", "t:2:u", "*", "back\\slash", "#x", "!x", "end ",
	}
	globPieces = []string{
		"*", "*", "**", "**/", "/**", "/", "/", "?", "a", "b", "src", "src/", "build", ".hid", ".env", "node_modules", "*.go", "*.log", "keep.log",
		"*.{go,ts}", "{src,a}", "{a/**,*.ts,}", "[a-c]", "[!a]", "[]x[]", "é", "sp ace", `\#x`, `\!x`, `\*`, `end\ `, " ", ".*",
	}
)

func (d dice) glob() string {
	if d.oneIn(25) {
		return d.pick("[", "{a", "a}", "[z-a]", `a\`, "#x", "")
	}
	return d.pick("", "", "", "!") + d.some(1+d.IntN(3), globPieces...)
}

func (d dice) ignoreFile() (content string) {
	for range 1 + d.IntN(4) {
		content += d.glob() + d.pick("\n", "\n", "\r\n")
	}
	return d.pick("", "", "", "\ufeff") + content
}

func inUTF16(text string, bigEndian bool) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func (d dice) content() string {
	text := d.some(4, "needle\n", "a needle é\r\n", "hay\n", "\n", "latin \xe9 needle\n", "Needle", "./a:1:needle\n", "==> ./a <==\n")
	switch d.IntN(12) {
	case 0:
		return text + "\x00needle\n"
	case 1:
		return inUTF16(text, d.oneIn(2))
	case 2:
		return "\ufeff" + text
	case 3:
		return ""
	case 4:
		return text + d.pick("needle", "hay\rneedle\r")
	}
	return text
}

// grow fills dir, and returns every path that it made.
func (b *bench) grow(d dice, dir string, depth int) (made []string) {
	must(b.t, os.MkdirAll(dir, 0o755))
	absent := func(name string) bool {
		_, err := os.Lstat(name)
		return err != nil
	}
	for _, name := range []string{".gitignore", ".gitignore", ".ignore", ".rgignore", ".git/info/exclude", ".jj/x"} {
		if d.oneIn(len(name)/3 + 4) {
			b.write(path.Join(dir, name), d.ignoreFile())
		}
	}
	for range 2 + d.IntN(4) {
		if name := path.Join(dir, d.pick(fileNames...)); absent(name) {
			b.write(name, d.content())
			modified := time.Unix(1e9+d.Int64N(50), d.Int64N(1e9))
			must(b.t, os.Chtimes(name, modified, modified))
			made = append(made, name)
		}
	}
	if link := path.Join(dir, "link"); d.oneIn(4) {
		must(b.t, os.Symlink(d.pick("a", "src", "a.go", "..", "link", "gone"), link))
		made = append(made, link)
	}
	for range min(depth, 1) * (1 + d.IntN(3)) {
		if name := path.Join(dir, d.pick(folderNames...)); absent(name) {
			made = append(append(made, name, name, name), b.grow(d, name, depth-1)...)
		}
	}
	return made
}

func TestGeneratedTreesAreSearchedAsByRipgrep(t *testing.T) {
	for name, on := range userlands(t) {
		for number := range 8 * *scale {
			t.Run(fmt.Sprint(name, number), func(t *testing.T) {
				t.Parallel()
				b, d := newBench(t, on), newDice(number<<8+len(name))
				outer := b.dir
				b.dir = filepath.Join(outer, "work")
				b.write(d.pick(outer, b.dir, b.dir, b.home)+"/.git/HEAD", "")
				b.write(outer+d.pick("/.gitignore", "/.ignore", "/other"), d.pick("", "work/", "/work/")+d.pick(globPieces...))
				b.write(b.home+d.pick("/.config/git/ignore", "/ignored"), d.pick(globPieces...))
				b.write(b.home+"/.gitconfig", d.pick("", "[core]\n\texcludesFile = ~/ignored\n"))
				made := b.grow(d, b.dir, 3)
				for range 20 {
					b.same(d.search(b.dir, made)...)
				}
			})
		}
	}
}

func (d dice) search(dir string, made []string) []string {
	var rest []string
	if d.oneIn(3) {
		rest = []string{"--glob=" + d.glob()}
	}
	if d.oneIn(2) {
		target := d.pick(made...)
		relative := strings.TrimPrefix(target, dir+"/")
		rest = append(rest, "--", d.pick(target, relative, relative, "./"+relative, relative+"/", "../work/"+relative, ".", "..", dir))
	}
	pattern := d.pick("needle", "^needle$", "(?i)needle", `\bn\w+e é`, "absent", "^", "hay|needle")
	switch d.IntN(8) {
	case 0, 1:
		return glob(d.glob(), rest...)
	case 2:
		return append([]string{"--files", "--glob=!**", "--glob={src,src/a}/"}, glob("src/" + d.pick(globPieces...))[1:]...)
	case 3:
		return append(sidebar(d.pick("--hidden", "--no-ignore", "--glob=!a", "--glob=!/src/a")), rest...)
	case 4:
		return plain(pattern, rest...)
	}
	return grep(pattern, rest...)
}

func TestTheGoSourceTreeIsSearchedAsByRipgrep(t *testing.T) {
	t.Parallel()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	b := newBench(t, systemUserland)
	b.dir = filepath.Join(strings.TrimSpace(string(root)), "src")
	for _, args := range [][]string{
		grep("ErrShortWrite"), grep(`func \(\w+ \*Reader\) Read\w*\(`), grep(`(?i)\bdeadlock(ed)?\b`, "--glob=*.{go,s}"),
		grep(`\p{Han}{2}`), grep(`^[A-Z]{12,}\s`), grep(`TODO|FIXME`, "--", "net"), plain("Gopher"),
		glob("*_test.go"), glob("net/**/*.{go,txt}"), glob("*", "--", "cmd"), sidebar(),
	} {
		if got := b.same(args...); got.Code != found || b.trips != 1 {
			t.Errorf("%q: exit code %d after %d round trips", args, got.Code, b.trips)
		}
	}
}
