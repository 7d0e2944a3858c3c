//go:build linux

package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

var likeDSH = provider.CompleteOptions{Limit: 20, Excluded: []string{".git", "node_modules", "[a]*"}}

const referencedTree = `for dir in . src src/App src/app/deep lib .config docs/.drafts 'with space' node_modules/x src/node_modules '[a]*' ab 文档 😀; do
	mkdir -p "$dir"
	for name in app.ts App.test.ts index.ts a .env readme-of-the-app.md ΟΔΟΣ İstanbul 😀a.ts ～a.ts "it's"; do : >"$dir/$name"; done
done
: >lib/node_modules; ln -s src link; ln -s app.ts linked.ts; mkfifo pipe; mkdir empty`

// askDSH has DSH's own search answer for a local folder.
const askDSH = `import { WorkspaceFileSearch } from '../../.tools/dsh/node_modules/@deepseek-ai/dsh-file-reference-local/lib/index.js'
const [root, options, queries] = JSON.parse(process.argv[1])
const search = new WorkspaceFileSearch(root, { ...options, maxEntries: 1e6 })
console.log(JSON.stringify(await Promise.all(queries.map((query) => search.list(query, new AbortController().signal)))))`

func TestCompletionsAreThoseOfDSH(t *testing.T) {
	t.Parallel()
	queries := []string{
		"", "src/", "src/a", `src\App\`, "./src//", "src/../lib/", "src/.", "docs/.drafts/", "link/", "link/App/", "app.ts/", "missing/", "../", "/etc/",
		"node_modules/", "node", "[a]*/", "ab/", "empty/", ".", ".env", "app", "APP.TS", "sat", "οδος", "ΟΔΟΣ", "i̇s", "😀", "😀t", "文档/", "with s", "'", "zzz",
	}
	letters, random := []rune("apstrcdi./😀文"), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var query []rune
		for range 1 + random.IntN(4) {
			query = append(query, letters[random.IntN(len(letters))])
		}
		queries = append(queries, string(query))
	}

	oracle := localSite(t)
	oracle.sh(referencedTree)
	request, _ := json.Marshal([]any{oracle.dir.Path, likeDSH, queries})
	answer, err := exec.Command("../../.tools/node/bin/node", "--input-type=module", "-e", askDSH, string(request)).Output()
	oracle.must(err)
	var want [][]provider.Completion
	oracle.must(json.Unmarshal(answer, &want))

	onEveryBackend(t, map[string]func(*site){"ranking": func(s *site) {
		s.sh(referencedTree)
		for at, query := range queries {
			got, err := s.FS.Complete(s.ctx(), s.dir, query, likeDSH)
			s.must(err)
			if diff := cmp.Diff(want[at], got); diff != "" {
				s.t.Errorf("@%s (-DSH +ours):\n%s", query, diff)
			}
		}
		// Other exclusions start afresh, and until there is a listing a folder is asked for alone.
		for at, query := range queries[:19] {
			options := provider.CompleteOptions{Limit: likeDSH.Limit, Excluded: append([]string{fmt.Sprint(at)}, likeDSH.Excluded...)}
			got, err := s.FS.Complete(s.ctx(), s.dir, query, options)
			s.must(err)
			if diff := cmp.Diff(want[at], got); diff != "" {
				s.t.Errorf("@%s at first (-DSH +ours):\n%s", query, diff)
			}
		}
	}})
}

func TestAKeystrokeNeedsNoRoundTripAndUseRefreshesTheListing(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	offers := func(query, want string) func() error {
		return func() error {
			completions, err := s.FS.Complete(s.ctx(), s.dir, query, likeDSH)
			if got := fmt.Sprint(completions, err); !strings.Contains(got, want) {
				return fmt.Errorf("@%s offers %s, without %s", query, got, want)
			}
			return nil
		}
	}
	s.sh("mkdir src; : >src/one")
	s.must(offers("one", "[{src/one file}]")())

	s.relay.Freeze()
	s.must(offers("sr", "[{src directory} {src/one file}]")())
	s.must(offers("/srv/app/src/", "[{/srv/app/src/one file}]")())
	s.relay.Thaw()

	s.sh("mv src/one src/once")
	testhost.Eventually(t, offers("on", "[{src/once file}]"))
	s.relay.Refuse()
	s.relay.Cut()
	testhost.Eventually(t, offers("on", "refused"))
	s.must(s.relay.Accept())
	testhost.Eventually(t, offers("on", "[{src/once file}]"))
}

func TestAFolderIsStillCompletedInATreeTooLargeToList(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.sh("mkdir late; : >late/file")
	s.replaceProgram("find", `case $* in *maxdepth*) exec find.real "$@" ;; esac; exec perl -e 'print "./early$_", "x" x 4000, "\0" for 1..1e9'`)
	completions, err := s.FS.Complete(s.ctx(), s.dir, "early", likeDSH)
	s.must(err)
	s.equal(len(completions), likeDSH.Limit)
	completions, err = s.FS.Complete(s.ctx(), s.dir, "late/", likeDSH)
	s.must(err)
	s.equal(fmt.Sprint(completions), "[{late/file file}]")
}

func TestAFolderPastTheLimitOfPathsIsStillCompleted(t *testing.T) {
	t.Parallel()
	s := localSite(t)
	s.open(dshremote.Options{Limits: provider.Limits{ReferencePaths: 3}})
	s.sh("mkdir dir; cd dir; touch file1 file2 file3 file4 file5")
	for query, want := range map[string]int{"file": 2, "dir/": 5} {
		got, err := s.FS.Complete(s.ctx(), s.dir, query, likeDSH)
		s.must(err)
		s.equal(len(got), want)
	}
}
