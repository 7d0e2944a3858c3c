//go:build linux

package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

// awkwardTree has what copies get wrong. The large file takes several stripes.
const awkwardTree = `mkdir -p tree/sub/deep tree/empty tree/closed 'tree/-d i r'; cd tree
echo plain >plain; : >nothing; printf '\0\1\177\377%%s' >sub/binary; echo run >sub/deep/script; echo in >closed/in
for name in -rf '*' 'a\tb' "it's" '$(x)' ..two .hidden "$(printf 'new\nline')" "$(printf 'caf\351')" 中文 "$(printf %0200d 7)"; do echo "$name" >"./-d i r/$name"; done
seq 2300000 >sub/large; ln plain sub/hard
ln -s plain link; ln -s /etc outside; ln -s nowhere dangling; ln -s .. sub/up
chmod 755 sub/deep/script; chmod 400 sub/binary; chmod 640 sub/large; chmod 500 closed; chmod 1777 empty
touch -t 203601010000 nothing; touch -t 200102030405.06 plain sub/large sub closed .`

// inventory runs on both sides. It uses perl, because a machine's find and stat may be busybox's.
const inventory = `perl -MFile::Find -MDigest::MD5=md5_hex -e 'find({no_chdir => 1, preprocess => sub { sort @_ }, wanted => sub {
	@s = lstat; print "$_ "; if (-l _) { print readlink, "\n"; return } printf "%o %d", $s[2], $s[9];
	if (-f _) { open F, "<", $_; local $/; print " ", md5_hex(<F>) } print "\n" }}, ".")'`

// here runs a script in a local folder.
func (s *site) here(dir, script string) string {
	s.t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

func (s *site) sameInventory(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("the copy holds\n%s\nand not\n%s", got, want)
	}
}

func TestATreeIsCopiedThereAndBackOnEveryKindOfMachine(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds.All {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			s, local := siteOfKind(t, kind), t.TempDir()
			if kind.Config.Dropbear {
				s.host.RootSh(t, "ln -sf busybox /usr/bin/tar; ln -sf busybox /usr/bin/touch")
			}
			want := s.here(local, awkwardTree+"\n"+inventory)
			var last provider.CopyProgress
			options := provider.CopyOptions{Recursive: true, Progress: func(progress provider.CopyProgress) { last = progress }}

			s.must(s.FS.Copy(s.ctx(), provider.Place{Path: local + "/tree"}, s.dir, options))
			s.sameInventory(s.sh("cd tree; "+inventory), want)
			s.equal(last, provider.CopyProgress{Bytes: last.TotalBytes, TotalBytes: last.TotalBytes, Files: 22, TotalFiles: 22})

			s.must(s.FS.Copy(s.ctx(), provider.Place{Path: local + "/tree/closed"}, s.file("tree").Place, options))
			s.sh("cd tree; touch -t 200102030405.06 .; ln -f plain sub/hard; touch -t 200102030405.06 sub")
			s.must(s.FS.Copy(s.ctx(), s.file("tree").Place, provider.Place{Path: local + "/back"}, options))
			s.sameInventory(s.here(local+"/back", inventory), want)
			s.equal(last, provider.CopyProgress{Bytes: last.TotalBytes, TotalBytes: last.TotalBytes, Files: 22, TotalFiles: 22})
		})
	}
}

func TestCpNamesItsCopyAsCpDoes(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.here(local, "mkdir -m 700 d; echo one >d/f; echo two >g; chmod 4751 g; touch -t 200102030405.06 g; ln -s g link; mkfifo pipe")
	s.sh("mkdir in; echo kept >in/other; echo old >real; ln -s real alias; mkdir -m 500 closed")

	s.prints("", "cp", local+"/g", "box:/srv/app/renamed")
	s.prints("", "cp", local+"/link", "box:/srv/app/in/")
	s.prints("", "cp", local+"/g", "box:/srv/app/alias")
	s.prints("", "cp", "-r", local+"/d/.", "box:/srv/app/in")
	s.prints("", "cp", "-r", local+"/d", "box:/srv/app/in")
	s.equal(s.sh("cat renamed in/link real in/f in/d/f in/other; readlink alias; stat -c %a renamed in; date -r renamed +%Y"),
		"two\ntwo\ntwo\none\none\nkept\nreal\n751\n755\n2001\n")

	s.prints("", "cp", "box:/srv/app/alias", local+"/d")
	s.prints("", "cp", "box:/proc/sys/kernel/hostname", local+"/d/f")
	s.equal(s.here(local, "cat d/alias d/f"), "two\nfar\n")

	s.complains(1, "add -r", "cp", local+"/d", "box:")
	s.complains(1, "not found", "cp", "box:missing", local)
	s.complains(1, "no such folder", "cp", local+"/g", "box:missing/")
	s.complains(1, "no such folder", "cp", "box:/srv/app/real", local+"/a/b")
	s.complains(1, "not a directory", "cp", "-r", local+"/d", "box:/srv/app/real")
	s.complains(1, "not a file or a folder", "cp", local+"/pipe", "box:")
	s.complains(1, "not a file or a folder", "cp", local+"/g", "box:/dev/null")
	s.complains(1, "Permission denied", "cp", local+"/g", "box:/srv/app/closed")
	s.complains(1, "may not write to it", "cp", "-r", local+"/d/.", "box:/srv/app/closed")
	s.complains(1, "Permission denied", "cp", "box:/etc/shadow", local)
	s.complains(1, "one local path and one NAME:PATH", "cp", "box:a", "box:b")
	s.equal(s.here(local, "ls -A"), "d\ng\nlink\npipe\n")
	s.awaitTidy()
}

func TestCpCarriesOnPastWhatItCannotCopy(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.sh("mkdir d; cd d; echo fine >fine; echo x >secret; chmod 0 secret; mkdir -m 0 closed; mkfifo pipe; echo x >taken")
	s.here(local, "mkdir -p d/taken")
	_, stderr := s.cli(1, "", "cp", "-r", "box:/srv/app/d", local)
	for _, words := range []string{"except for 4", `"secret": it cannot be read`, `"pipe": it is not a file`, "closed': Permission denied", `"taken": the destination has a folder`} {
		if !strings.Contains(stderr, words) {
			t.Errorf("no %q in %s", words, stderr)
		}
	}
	s.equal(s.here(local, "cat d/fine; ls -A d"), "fine\nclosed\nfine\ntaken\n")

	s.here(local, "mkdir -p up/link/below; echo x >up/link/below/f; echo x >up/taken; echo fine >up/fine")
	s.sh("mkdir -p up/taken elsewhere; ln -s ../elsewhere up/link")
	_, stderr = s.cli(1, "", "cp", "-r", local+"/up", "box:/srv/app")
	if !strings.Contains(stderr, "except for 2") || !strings.Contains(stderr, `"link": the destination has a file or a symlink`) {
		t.Error(stderr)
	}
	s.equal(s.sh("cat up/fine; ls -A up elsewhere"), "fine\nelsewhere:\n\nup:\nfine\nlink\ntaken\n")
}

func TestADownloadNeverWritesOutsideItsDestination(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.here(local, "mkdir into outside; echo mine >outside/f")
	before := s.here(local+"/outside", inventory)

	// One copy leaves links, and the next ones bring a folder and files of the same names.
	s.sh("mkdir d; ln -s " + local + "/outside d/sub; ln -s ../outside/f d/file; ln -s ../outside/f d/lone; ln -s ../outside d/d")
	s.prints("", "cp", "-r", "box:/srv/app/d/.", local+"/into")
	s.sh("rm d/*; mkdir d/sub; for name in sub/f file lone; do echo theirs >d/$name; done")
	s.prints("", "cp", "box:/srv/app/d/lone", local+"/into/lone")
	s.complains(1, "symlink in this folder's place", "cp", "-r", "box:/srv/app/d/.", local+"/into")
	s.complains(1, "symlink in this folder's place", "cp", "-r", "box:/srv/app/d", local+"/into")
	s.equal(s.here(local, "cat into/file into/lone"), "theirs\ntheirs\n")

	// The machine's own programs name what is not in the folder.
	s.replaceProgram("tar", `cd /srv/app/d; exec /usr/bin/tar.real -cPf - --transform 's,.*,../../outside/f,' file`)
	s.complains(1, "not asked for", "cp", "-r", "box:/srv/app/d", local+"/into/one")
	for _, name := range []string{"./../../outside/f", "./sub/../../../outside/f", "../../outside/f"} {
		s.replaceProgram("find", `for name in . `+name+`; do stat -c "%f %a %u %g %h %s %d %i %y %z $name//" .; done`)
		s.complains(1, "malformed listing", "cp", "-r", "box:/srv/app/d", local+"/into/two")
	}
	s.sameInventory(s.here(local+"/outside", inventory), before)
}

// replaceProgram puts a script in the place of one of the machine's programs, which stays as NAME.real.
func (s *site) replaceProgram(name, script string) {
	s.t.Helper()
	s.host.RootSh(s.t, fmt.Sprintf("cd /usr/bin; [ -e %[1]s.real ] || mv %[1]s %[1]s.real", name))
	s.must(s.host.WriteFile(testhost.Root, "/usr/bin/"+name, "#!/bin/sh\n"+script+"\n", 0o755))
}

func TestAStoppedCopyLeavesEachFileAsItWas(t *testing.T) {
	t.Parallel()
	const sources = "mkdir new old; truncate -s 100M new/large; for n in 1 2 3 4 5 6; do truncate -s 15M new/$n; done; for n in large 1 2 3 4 5 6; do echo old >old/$n; done"
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.sh(sources)
	s.here(local, sources)
	there, here := func(name string) provider.Place { return s.file(name).Place }, func(name string) provider.Place { return provider.Place{Path: filepath.Join(local, name)} }

	for _, name := range []string{"new", "new/large"} {
		for _, ends := range [][2]provider.Place{{here(name), there("old")}, {there(name), here("old")}} {
			for _, cut := range []bool{false, true} {
				ctx, stop := context.WithCancel(s.ctx())
				if cut {
					defer stop()
					stop = s.relay.Cut
				}
				stop = sync.OnceFunc(stop)
				err := s.FS.Copy(ctx, ends[0], ends[1], provider.CopyOptions{Recursive: true, Contents: true, Progress: func(progress provider.CopyProgress) {
					if progress.Bytes > 1<<20 {
						stop()
					}
				}})
				if want := map[bool]provider.Code{false: provider.Aborted, true: provider.IOError}[cut]; provider.CodeOf(err) != want {
					t.Errorf("%v, cut %v: got %v", ends, cut, err)
				}
				const untouched = "ls -A old | wc -l; cat old/* | wc -c"
				s.awaitSh(untouched, "7\n28\n")
				s.equal(s.here(local, untouched), "7\n28\n")
			}
		}
	}
}

func TestOtherCallsDoNotQueueBehindACopy(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".bashrc": "exec zsh\n"}}), t.TempDir()
	s.here(local, "truncate -s 20M big")
	for _, step := range []struct {
		alone       bool
		connections int
	}{{true, 1}, {false, 2}} {
		s.must(s.FS.Copy(s.ctx(), provider.Place{Path: local + "/big"}, s.dir, provider.CopyOptions{Alone: step.alone}))
		s.equal(s.relay.Connections(), step.connections)
	}
	s.awaitSh("pgrep -cu dev sshd", "1\n")
}

func TestAFileThatChangesMeanwhileIsNotCopied(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	const sources, shrink = "mkdir d; truncate -s 15M d/file; echo fine >d/fine; echo fine >d/a", "truncate -s 5 d/file"
	for _, name := range []string{"d", "d/file"} {
		for _, up := range []bool{true, false} {
			s.sh("rm -rf ./*; mkdir out; " + sources)
			s.here(local, "rm -rf ./*; mkdir out; "+sources)
			from, to := provider.Place{Path: local + "/" + name}, s.file("out").Place
			atSource, atDestination := func(script string) string { return s.here(local, script) }, s.sh
			if !up {
				from, to = s.file(name).Place, provider.Place{Path: local + "/out"}
				atSource, atDestination = atDestination, atSource
			}
			change := sync.OnceFunc(func() { atSource(shrink) })
			err := s.FS.Copy(s.ctx(), from, to, provider.CopyOptions{Recursive: true, Contents: true, Progress: func(progress provider.CopyProgress) {
				if progress.Bytes > 100 {
					change()
				}
			}})
			switch got := atDestination("cd out; ls -A; cat ./* 2>/dev/null | wc -c"); {
			case name == "d" && !up: // It is read again, as it is now.
				s.must(err)
				s.equal(got, "a\nfile\nfine\n15\n")
			case name == "d":
				s.fails(err, provider.IOError, "changed while it was read")
				s.equal(got, "a\nfine\n10\n")
			default:
				s.fails(err, provider.IOError, "changed while it was read")
				s.equal(got, "0\n")
			}
		}
	}
}

func TestAFullDiskOrAMissingTarIsNamed(t *testing.T) {
	t.Parallel()
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.host.RootSh(t, "mount -t tmpfs -o size=1m,mode=777 tmpfs /mnt")
	s.here(local, "mkdir d; truncate -s 9M d/f; echo small >small")
	s.sh("echo old >/mnt/f")
	s.complains(1, "No space left", "cp", local+"/d/f", "box:/mnt")
	s.complains(1, "f: ", "cp", "-r", local+"/d/.", "box:/mnt")
	s.awaitSh("ls -A /mnt; cat /mnt/f", "f\nold\n")

	s.host.RootSh(t, "rm /usr/bin/tar")
	s.complains(1, "needs tar", "cp", "-r", local+"/d", "box:")
	s.complains(1, "needs tar", "cp", "-r", "box:/mnt", local)
	s.prints("", "cp", local+"/small", "box:")
	s.prints("", "cp", "box:small", local+"/back")
	s.equal(s.here(local, "cat back"), "small\n")
}

func TestCpDrawsABarOnATerminalAndStaysSmall(t *testing.T) {
	t.Parallel()
	const mostKiB = 100 << 10
	s, local := remoteSite(t, testhost.Config{}), t.TempDir()
	s.here(local, "truncate -s 200M big; echo x >small")
	for _, command := range []*exec.Cmd{s.cliCommand("cp", local+"/big", "box:"), s.cliCommand("cp", "box:big", local+"/back")} {
		s.must(command.Start())
		if peak := peakKiB(command.Process.Pid); peak == 0 || peak > mostKiB {
			t.Errorf("%q took %d KiB", command.Args[1:], peak)
		}
		s.must(command.Wait())
	}

	onTerminal := s.cliCommand()
	onTerminal.Path, onTerminal.Args = "/usr/bin/script", []string{"script", "-qec", "stty cols 100 rows 24; " + binary + " cp " + local + "/small box:", os.DevNull}
	screen, err := onTerminal.Output()
	if err != nil || !strings.Contains(string(screen), "1/1 files [===") {
		t.Errorf("%v: the terminal shows %q", err, screen)
	}
}

func TestAFileThatOnlySeemsEmptyIsNotCopiedAsEmpty(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.complains(1, "does not tell its size", "cp", "/proc/version", "box:/srv/app")
	s.equal(s.sh("ls -A"), "")
}
