//go:build linux

package search

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func onEveryUserland(t *testing.T, run func(*bench)) {
	for name, on := range userlands(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newBench(t, on))
		})
	}
}

func (b *bench) expect(results, trips int, args ...string) {
	b.t.Helper()
	if got := b.same(args...); len(got.Output) != results || b.trips != trips {
		b.t.Errorf("%q: %d results in %d round trips, want %d in %d", args, len(got.Output), b.trips, results, trips)
	}
}

func TestWhatIsIgnoredAndOtherLinesStayOnTheMachine(t *testing.T) {
	onEveryUserland(t, func(b *bench) {
		flood := strings.Repeat("needle 1\n", 10000)
		b.write(".gitignore", "node_modules/\n/dist\n*.log\nnohup.out\n")
		b.write("web/app/.gitignore", "cache\n")
		for _, name := range []string{".git/x", ".venv/x", "dist/x", "web/node_modules/x", "web/app/deep/cache/x", "web/a.log", "nohup.out"} {
			b.write(name, flood)
		}
		b.write("image", "\x00"+flood)
		b.write("web/main.js", strings.Repeat("hay and needle\n", 10000)+"needle 1\n")
		for _, pattern := range []string{`needle \d`, `(?i)^NEEDLE`, `\w+ \d$`} {
			if b.expect(1, 1, grep(pattern)...); b.received > 4096 {
				b.t.Errorf("%s: %d bytes crossed the link", pattern, b.received)
			}
		}
	})
}

func TestOnlyAWrongGuessCostsOneMoreRoundTrip(t *testing.T) {
	onEveryUserland(t, func(b *bench) {
		b.write(".ignore", "out\n!/kept/out\n!.github\n*.log\n!kept.log\n")
		for _, name := range []string{"out/x", "kept/out/x", ".github/x", ".github/out/x", "deep/out/x", "kept.log", "logs/a.log"} {
			b.write(name, "needle\n"+strings.Repeat("hay\n", 20000))
		}
		b.expect(3, 1, grep("needle")...)
		b.expect(2, 1, grep("needle", "--glob=*.log")...)
		b.expect(7, 1, grep("needle", "--glob=**/*")...)

		// No guess reads these.
		b.write("deep/.ignore", "!out\n")
		b.expect(4, 2, grep("needle")...)
		b.write("deep/.ignore", "")
		b.write("logs/.ignore", "!*.log\n")
		b.expect(4, 2, grep("needle")...)
	})
}

func TestNoFilesIsToldFromNoMatchesBehindManyIgnoredFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t, systemUserland)
	b.write(".ignore", "*.log\n")
	for n := range 600 {
		b.write(fmt.Sprintf("a rather long name %d.log", n), "")
	}
	if got := b.same(grep("needle")...); got.Code != failed {
		t.Errorf("with no file to search, got %v", got)
	}
	b.write("a rather long name", "")
	if got := b.same(grep("needle")...); got.Code != foundNothing {
		t.Errorf("with one file to search, got %v", got)
	}
}

func TestAFileIsSearchedUpToTheBlockOfItsFirstNUL(t *testing.T) {
	onEveryUserland(t, func(b *bench) {
		b.write("log", strings.Repeat("needle in a line\n"+strings.Repeat("hay in a line\n", 50), 300)+"needle\x00\nneedle\n")
		b.expect(275, 1, grep("needle")...)
		b.expect(276, 1, plain("needle")...)
		b.expect(302, 1, grep("needle", "--", "log")...)
		b.expect(301, 1, plain("needle", "--", "log")...)
		b.expect(1, 1, grep(`e[^a-z ]$`, "--", "log")...)
	})
}

// A file that is searched on its own costs nine programs, and is told of in the answer.
func TestBinaryFilesAreDroppedTogetherHoweverTheyEnd(t *testing.T) {
	t.Parallel()
	b := newBench(t, systemUserland)
	for number := range 100 {
		b.write(fmt.Sprint("image", number), "\x00needle\r")
	}
	b.write("text", "needle\r")
	if b.expect(1, 1, grep("needle", "--", ".")...); b.received > 4096 {
		t.Errorf("%d bytes crossed the link", b.received)
	}
}

func TestALinkedWorktreeObeysTheMainExcludes(t *testing.T) {
	onEveryUserland(t, func(b *bench) {
		b.write("main/.git/info/exclude", "secret\n")
		b.write("main/.git/worktrees/w/commondir", "../..\n")
		b.write("linked/.git", "gitdir: "+b.dir+"/main/.git/worktrees/w\n")
		b.write("linked/secret", "needle\n")
		b.write("linked/open", "needle\n")
		b.expect(1, 1, grep("needle")...)
	})
}

func TestOnlyWhatRipgrepWouldReadMustBeReadable(t *testing.T) {
	onEveryUserland(t, func(b *bench) {
		if os.Getuid() == 0 {
			program, err := os.ReadFile(b.rg)
			must(b.t, err)
			b.rg, b.account = filepath.Join(b.home, "rg"), &syscall.Credential{Uid: 65534, Gid: 65534}
			// A process that is forked meanwhile would keep the copy busy.
			syscall.ForkLock.RLock()
			err = os.WriteFile(b.rg, program, 0o755)
			syscall.ForkLock.RUnlock()
			must(b.t, err)
		}
		b.write(".ignore", "*.no\n")
		b.write("fine/open", "needle\n")
		for _, name := range []string{"fine/file.no", "fine/folder.no/x", "bad/file", "bad/new\nline", "bad/it's é\n: x/x", "bad/folder/x"} {
			b.write(name, "needle\n")
			closed := filepath.Join(b.dir, strings.TrimSuffix(name, "/x"))
			must(b.t, os.Chmod(closed, 0))
			b.t.Cleanup(func() { _ = os.Chmod(closed, 0o700) })
		}
		if got := b.same(grep("needle", "--", "fine")...); got.Code != found {
			b.t.Errorf("got %v", got)
		}
		for _, args := range [][]string{
			grep("needle"), grep("needle", "--", "bad/file"), grep("needle", "--", "bad/folder"), grep("needle", "--", "bad/folder/x"),
			glob("*"), glob("*", "--", "bad/folder"), sidebar(),
		} {
			if got := b.same(args...); got.Code != failed {
				b.t.Errorf("%q: got %v", args, got)
			}
		}
	})
}

func TestABrokenUtilityIsAnErrorAndNotNoMatches(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"find", "grep", "xargs", "awk", "head", "tail"} {
		for _, fault := range []string{"echo 'out of memory' >&2; exit 2", "kill -KILL $$"} {
			b := newBench(t, userland{"/bin/sh", t.TempDir()})
			b.write("text", "needle\n")
			syscall.ForkLock.RLock()
			err := os.WriteFile(filepath.Join(b.programs, tool), []byte("#!/bin/sh\n"+fault), 0o755)
			syscall.ForkLock.RUnlock()
			must(t, err)
			if got := b.emulate(grep("needle", "--", ".")...); got.Code != failed {
				t.Errorf("%s does %q: got %v", tool, fault, got)
			}
		}
	}
}

func TestAnAnswerThatBreaksOffIsAnError(t *testing.T) {
	silent := func(context.Context, []string, io.Writer, io.Writer) error { return nil }
	if _, err := Emulate(t.Context(), silent, grep("needle"), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), "broke off") {
		t.Errorf("got %v", err)
	}
}

func TestOtherArgumentsAreRefused(t *testing.T) {
	for _, args := range [][]string{nil, {"needle"}, {"--regexp=a"}, grep("a", "--multiline"), grep("a", "--files"), grep("a", "--", "x", "y")} {
		if _, err := Emulate(t.Context(), nil, args, io.Discard, io.Discard); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%q: got %v", args, err)
		}
	}
}
