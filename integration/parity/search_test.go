//go:build linux

package parity

import (
	"testing"

	"github.com/dshremote/dshremote/integration/kinds"
)

const usePackagedRipgrep = "cp /run/share/dsh/node_modules/@vscode/ripgrep*/bin/rg /usr/bin/rg"

// withEverySearch runs a script on each kind of machine, where rg is missing or
// too old, and on one with the version that stock DSH carries.
func withEverySearch(t *testing.T, sc scene, script func(p *twin)) {
	onEveryKind(t, sc, script)
	t.Run("packaged ripgrep", func(t *testing.T) { play(t, sc.on(kinds.Kind{RootSetup: usePackagedRipgrep}), script) })
}

func TestSearchFindsWhatRipgrepFinds(t *testing.T) {
	withEverySearch(t, scene{
		setup: `mkdir -p .git src/deep build .hidden ~/out ./-dash order many locked/closed
			for f in a.txt src/b.go src/deep/c.go src/d.ts build/out.go .hidden/h .git/config x.log kept.log ./-dash/f ~/out/f locked/open; do echo "needle in $f" >$f; done
			printf 'build/\n*.log\n!kept.log\n' >.gitignore; echo d.ts >src/.ignore
			printf 'needle\0' >binary; printf 'crlf needle\r\n' >crlf; printf 'latin \351\n' >latin1; printf '\377\376w\0i\0d\0e\0\n\0' >utf16
			printf 'Größe 世界\n--flag $(touch run) "it'"'"'s"\n' >text; { head -c 5000 /dev/zero | tr '\0' x; echo long; } >long
			ln -s a.txt link; ln -s ~/out out; ln -s loop loop; mkfifo fifo
			touch -d @300 order/a; touch -d @100 order/b; touch -d @200 order/c
			seq -f 'row %.0f' 400 >rows; for i in $(seq 150); do touch -d @$i many/$i.n; done`,
	}, func(p *twin) {
		p.same(glob("*.go"), "src/b.go", "src/deep/c.go", "build/out.go")
		p.same(glob("src/*.{go,ts}"), "src/d.ts", "!deep")
		p.same(glob("**/deep/**"), "src/deep/c.go")
		p.same(glob("*").With("path", "order"), "order/b\norder/c\norder/a")
		p.same(glob("*.go").With("path", "/srv/app/src"), "src/b.go", "!/srv")
		p.same(glob("f").With("path", "../../home/dev/out"), "home/dev/out/f")
		p.same(glob("f").With("path", "/home/dev/out"), "/home/dev/out/f")
		p.same(glob("f").With("path", "out"), "out/f")
		p.same(glob("*").With("path", "-dash"), "-dash/f")
		p.same(glob("*").With("path", "a.txt"), "a.txt")
		p.same(glob("*").With("path", ".git"), "No files found")
		p.same(glob("/srv/app/*.txt"), "No files found")
		p.same(glob("*.nothing"), "No files found")
		p.same(glob("[unclosed"), "Error")
		p.same(glob("*").With("path", "missing"), "No such file")
		spill := lastSpill(p.same(glob("*.n"), "100 of 150"))
		p.same(read(spill).With("offset", 150), "many/150.n")

		p.same(grep("needle"), "src/deep/c.go", "kept.log", "crlf", "!x.log", "!build", "!.hidden", "!d.ts", "!binary")
		p.same(grep("needle").With("include", "*.go"), "src/b.go", "!a.txt")
		p.same(grep("needle").With("path", "src").With("include", "*.{go,ts}"), "src/d.ts")
		p.same(grep("needle").With("path", "/srv/app/src/deep"), "src/deep/c.go", "!/srv")
		p.same(grep("needle").With("path", "."), "a.txt")
		p.same(grep("needle in a").With("path", ".."), "a.txt")
		p.same(grep("needle").With("path", "/home/dev/out"), "/home/dev/out/f")
		for _, name := range []string{"x.log", "link", "binary", "-dash", ".hidden"} {
			p.same(grep("needle").With("path", name), "Found 1 match")
		}
		p.same(grep("latin"), "not valid UTF-8")
		p.same(grep("^wide$"), "utf16")
		p.same(grep(`(?i)GRÖßE \p{Han}+`), "世界")
		p.same(grep("--flag"), "Found 1 match")
		p.same(grep(`\$\(touch run\) "it's"`), "Found 1 match")
		p.same(grep("xlong"), "truncated")
		p.same(grep("absent"), "No matches found")
		p.same(grep("far").With("path", "/proc/sys/kernel/hostname"), "Found 1 match")
		p.same(grep("(unclosed"), "regex parse error")
		p.same(grep("a(?=b)"), "look-around")
		p.same(grep("two\nlines"), "Error")
		p.same(grep("nul\x00"), "Error")
		p.same(grep("x").With("include", "[unclosed"), "Error")
		p.same(grep("x").With("path", "missing"), "No such file")
		p.same(grep("x").With("path", "loop"), "os error 40")
		spill = lastSpill(p.same(grep("^row"), "250 of 400"))
		p.same(grep("row 399").With("path", spill), "Found 1 match")

		p.same(write("fresh.go", "needle"), "Created file")
		p.same(grep("^needle$"), "fresh.go")
		p.sh("chmod 0 locked/closed")
		p.same(grep("needle").With("path", "locked"), "Permission denied")
		p.same(glob("*").With("path", "locked"), "Permission denied")
		p.sh("yes flood | head -n 250000 >flood")
		p.same(grep("flood").With("path", "flood"), "Error")
	})
}
