//go:build linux

package parity

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dshremote/dshremote/integration/testhost"
)

var seeds = flag.Int("seeds", 3, "how many random scripts to run")

// The plugin answers from memory wherever it can. Random work on a few names,
// which keep changing between files, folders and links, looks for a stale answer.
func TestRandomWorkNeverGetsAStaleAnswer(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			play(t, scene{setup: "mkdir d e ~/out; for f in a b d/a e/a ~/out/a; do echo x >$f; done; ln -s d l"}, func(p *twin) {
				work := randomWork{rand.New(rand.NewPCG(uint64(seed), 0))}
				var history []string
				saves := 0
				for n := 0; n < 200 && !p.t.Failed(); n++ {
					if work.IntN(5) == 0 {
						change := work.change(n)
						history = append(history, "behind the agent's back: "+change)
						p.sh(change)
						continue
					}
					c := work.call(n)
					result := p.same(c)
					history = append(history, fmt.Sprintf("%v: %.80q", c, result))
					if strings.Contains(strings.ToLower(result), "updated") {
						saves++
					}
				}
				if p.t.Failed() {
					p.t.Fatalf("the last steps were:\n%s", strings.Join(history[max(0, len(history)-15):], "\n"))
				}
				if saves == 0 {
					p.t.Error("the script never changed a file")
				}
				// Files have moved, so the twin no longer knows which ones a tool made.
				p.sh("find . -type f -exec chmod 644 {} +")
			})
		})
	}
}

type randomWork struct{ *rand.Rand }

func (w randomWork) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w randomWork) file() string {
	return w.pick("", "", "d/", "e/", "l/", "d/s/") + w.pick("a", "a", "a", "b", "AGENTS.md")
}

func (w randomWork) folder() string { return w.pick("d", "e", "l", "d/s") }

func (w randomWork) call(n int) call {
	switch w.IntN(12) {
	case 0, 1, 2, 3:
		return read(w.file())
	case 4, 5:
		return write(w.file(), fmt.Sprintf("x written %03d\n", n))
	case 6, 7, 8:
		return edit(w.file(), "x", fmt.Sprintf("x %d", n))
	case 9:
		return editor("view", testhost.Project+"/"+w.pick(w.file(), w.folder()))
	case 10:
		return grep("x")
	default:
		return bash(w.change(n))
	}
}

// change returns a shell command that alters the tree, or tries to.
func (w randomWork) change(n int) string {
	file, folder := w.file(), w.folder()
	return "{ " + w.pick(
		fmt.Sprintf("echo x changed %03d >%s", n, file),
		fmt.Sprintf("echo x changed %03d >%s", n, file),
		"rm "+file,
		"mv -T "+file+" "+w.file(),
		"ln -sfT /srv/app/"+w.file()+" "+file,
		"ln -sfT "+w.pick("d", "e", "d/s", "/home/dev/out", "nowhere")+" l",
		"rm -r "+folder+"; mkdir "+folder,
		"mv -T d was; mv -T e d; mv -T was e",
		"mkdir -p "+folder,
	) + "; } 2>/dev/null || :"
}
