//go:build linux

package conformance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/dshremote/dshremote/integration/kinds"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/provider"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestFiles(t *testing.T) {
	t.Parallel()
	onEveryBackend(t, map[string]func(*site){
		"any bytes of any size come back": func(s *site) {
			for _, size := range []int{0, 1, 4096, 256 << 10, 256<<10 + 1, 1 << 20, 1<<20 + 1, 5 << 20} {
				content := noise(size)
				_, err := s.write("f", content, provider.Guard{})
				s.must(err)
				s.equal(s.sh("sha256sum <f"), fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(content))))
				var read bytes.Buffer
				s.must(s.FS.Read(s.ctx(), s.file("f"), &read))
				s.equal(read.String(), content)
			}
			s.equal(s.sh("ls -A"), "f\n")
		},
		"names and content stay text": func(s *site) {
			names := []string{"-n", "a b", "$(touch x)", "it's", "new\nline", "end\n", "\xff\x81", "%s", `\n`, "*", ".hidden"}
			for _, name := range names {
				_, err := s.write(name, name, provider.Guard{IfAbsent: true})
				s.must(err)
			}
			entries, err := s.FS.ListDir(s.ctx(), s.file("."))
			s.must(err)
			s.equal(len(entries), len(names))
			for _, entry := range entries {
				content, err := s.FS.ReadBytes(s.ctx(), entry.Target, 100)
				s.must(err)
				s.equal(string(content), entry.Name)
			}
		},
		"ranges are short at the end and empty past it": func(s *site) {
			for _, size := range []int{1000, 3 << 20} {
				content := noise(size)
				_, err := s.write("f", content, provider.Guard{})
				s.must(err)
				for _, span := range [][2]int{{0, 0}, {0, 10}, {7, size - 9}, {size - 5, 100}, {size, 5}, {size + 50, 5}} {
					var read bytes.Buffer
					s.must(s.FS.ReadRange(s.ctx(), s.file("f"), int64(span[0]), int64(span[1]), &read))
					s.equal(read.String(), content[min(span[0], size):min(span[0]+span[1], size)])
				}
			}
		},
		"a file that grows during a read has no hole": func(s *site) {
			s.sh("seq 400000 >log")
			var read bytes.Buffer
			next := 400001
			// The file grows once the end has been asked for, and while its last packets are on their way.
			s.must(s.FS.Read(s.ctx(), s.file("log"), writerFunc(func(data []byte) (int, error) {
				if read.Len() > 1<<20 && next < 600000 {
					s.sh(fmt.Sprintf("seq %d %d >>log", next, next+9999))
					next += 10000
				}
				return read.Write(data)
			})))
			s.equal(strings.HasPrefix(s.sh("cat log"), read.String()), true)
			s.equal(strings.Contains(read.String(), "\n400000\n"), true)
		},
		"links resolve to one identity": func(s *site) {
			s.sh("mkdir d; echo x >d/f; ln -s d e; ln -s e/f g; ln -s nowhere dangling; ln -s loop loop")
			for name, resolved := range map[string]string{"g": "d/f", "e/f": "d/f", "e/new/file": "d/new/file", "dangling": "dangling"} {
				target, _, err := s.FS.Resolve(s.ctx(), s.file(name).Place)
				s.must(err)
				s.equal(target.Real, s.file(resolved).Path)
			}
			info, err := s.FS.Lstat(s.ctx(), s.file("dangling").Place)
			s.must(err)
			s.equal(info.Type, provider.Symlink)
			_, _, err = s.FS.Resolve(s.ctx(), s.file("loop").Place)
			s.fails(err, "ELOOP", "realpath")
			_, _, err = s.FS.Resolve(s.ctx(), s.file("g/below").Place)
			s.fails(err, provider.NotFound, "a parent path segment is not a directory")
		},
		"what is no text file is refused": func(s *site) {
			s.sh(`mkfifo fifo; printf 'a\0b' >binary; printf 'a\377' >latin; mkdir dir; echo 12345 >five`)
			for name, code := range map[string]provider.Code{
				"fifo": provider.NotRegularFile, "dir": provider.NotRegularFile, "missing": provider.NotFound,
				"binary": provider.NotText, "latin": provider.NotText,
			} {
				_, err := s.FS.ReadText(s.ctx(), s.file(name))
				s.fails(err, code, s.file(name).Path)
			}
			_, err := s.FS.ReadBytes(s.ctx(), s.file("five"), 5)
			s.fails(err, provider.TooLarge, "6 bytes exceeds the 5-byte limit")
			_, err = s.write("fifo", "x", provider.Guard{})
			s.fails(err, provider.NotRegularFile, "fifo")
			_, err = s.FS.ReadText(s.ctx(), s.file("a\x00b"))
			s.fails(err, provider.BadInput, "NUL")
		},
		"a save keeps mode and links": func(s *site) {
			s.sh("echo old >script; chmod 2751 script; ln -s script link; echo 'a long old text' >one; chmod 444 one; ln one two")
			for _, content := range []string{"short", strings.Repeat("long", 100_000)} {
				for _, name := range []string{"link", "one"} {
					_, err := s.write(name, content, provider.Guard{IfVersion: s.version(name)})
					s.must(err)
				}
				s.equal(s.sh("cat script two"), content+content)
				s.equal(s.sh("stat -c '%a %h' script; stat -c '%a %h' one; readlink link; ls -A"), "2751 1\n444 2\nscript\nlink\none\nscript\ntwo\n")
			}
		},
		"a change of the same size and time is stale": func(s *site) {
			s.sh("echo one >f; touch -d @1000000000 f")
			_, err := s.FS.ReadText(s.ctx(), s.file("f"))
			s.must(err)
			version := s.version("f")
			s.sh("echo two >f; touch -d @1000000000 f")
			_, err = s.FS.Edit(s.ctx(), s.file("f"), provider.Edit{Old: "one", New: "mine"}, version, provider.Unconfined)
			s.fails(err, provider.StaleVersion, "changed since it was read")
			_, err = s.write("f", noise(300_000), provider.Guard{IfVersion: version})
			s.fails(err, provider.StaleVersion, "changed since it was read")
			s.equal(s.sh("cat f; ls -A"), "two\nf\n")
		},
		"an unguarded edit sees a change that it does not remember": func(s *site) {
			_, err := s.write("f", "one\r\n", provider.Guard{})
			s.must(err)
			s.sh(`printf 'two\r\n' >f`)
			edited, err := s.FS.Edit(s.ctx(), s.file("f"), provider.Edit{Old: "two", New: "a\nb"}, "", provider.Unconfined)
			s.must(err)
			s.equal(edited.Before+edited.After, "two\na\nb\n")
			s.equal(s.sh("cat f"), "a\r\nb\r\n")
		},
		"of parallel guarded saves one wins": func(s *site) {
			s.sh("echo old >f")
			version := s.version("f")
			winners := make(chan string, 8)
			var writers sync.WaitGroup
			for writer := range cap(winners) {
				writers.Go(func() {
					if _, err := s.write("f", fmt.Sprint(writer), provider.Guard{IfVersion: version}); err == nil {
						winners <- fmt.Sprint(writer)
					}
				})
			}
			writers.Wait()
			s.equal(len(winners), 1)
			s.equal(s.sh("cat f"), <-winners)
		},
		"a source that fails saves nothing": func(s *site) {
			s.sh("echo old >f")
			for _, size := range []int{10, 2 << 20} {
				for _, failure := range []error{io.ErrUnexpectedEOF, errors.New("broken")} {
					source := io.MultiReader(strings.NewReader(noise(size)), iotest.ErrReader(failure))
					_, err := s.FS.Write(s.ctx(), s.file("f"), source, provider.WriteOptions{Policy: provider.Unconfined})
					s.fails(err, provider.IOError, failure.Error())
					s.equal(s.sh("cat f; ls -A"), "old\nf\n")
				}
			}
		},
		"the fence goes by the real path": func(s *site) {
			s.sh("ln -s /var/tmp out; mkdir in")
			policy := provider.Policy{Mode: provider.WorkspaceWrite, Workspace: s.dir.Path}
			save := func(name string) error {
				_, err := s.FS.Write(s.ctx(), s.file(name), strings.NewReader("x"), provider.WriteOptions{Policy: policy})
				return err
			}
			s.must(save("in/dshremote-fence"))
			s.fails(save("out/dshremote-fence"), provider.SandboxDenied, "workspace-write")
			// What is remembered as inside has since been pointed outside.
			s.sh("rm -r in; ln -s /var/tmp in")
			s.fails(save("in/dshremote-fence"), provider.SandboxDenied, "workspace-write")
			s.equal(s.sh("find /var/tmp -name '*dshremote-fence*'"), "")
			policy.Mode = provider.ReadOnly
			s.fails(save("f"), provider.SandboxDenied, "read-only")
			policy.Mode = ""
			s.fails(save("f"), provider.BadInput, "no permission mode")
		},
	})
}

// The stand-in shows times as ext3 or FAT would, and all within one second.
func TestACoarseClockHidesNoChange(t *testing.T) {
	t.Parallel()
	for _, lacking := range []string{"md5sum", "cksum"} {
		t.Run("without "+lacking, func(t *testing.T) { changeUnderACoarseClock(t, testhost.Config{Hide: []string{lacking}}) })
	}
}

func changeUnderACoarseClock(t *testing.T, config testhost.Config) {
	s := remoteSite(t, config)
	s.host.RootSh(t, `mv /usr/bin/stat /usr/bin/stat.real
		cat >/usr/bin/stat <<-'END'
		#!/bin/bash
		set -o pipefail
		stat.real "$@" | sed -E 's/[0-9-]{10} [0-9:.]{18}/2020-01-01 00:00:00.000000000/g'
		END
		chmod 755 /usr/bin/stat`)
	s.sh("echo one >f")
	_, err := s.FS.ReadText(s.ctx(), s.file("f"))
	s.must(err)
	version := s.version("f")
	s.sh("echo two >f")
	_, err = s.FS.Edit(s.ctx(), s.file("f"), provider.Edit{Old: "one", New: "mine"}, version, provider.Unconfined)
	s.fails(err, provider.StaleVersion, "changed since it was read")
	_, err = s.write("f", "mine", provider.Guard{IfVersion: s.version("f")})
	s.must(err)
}

func TestAFullDiskKeepsTheOldFileOnEveryWayToSave(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.host.RootSh(t, "mkdir small; mount -t tmpfs -o size=400k,mode=777 small small")
	s.sh("cd small; echo old >plain; echo old >linked; ln linked other")
	for name, size := range map[string]int{"small/plain": 1 << 20, "small/linked": 250 << 10} {
		_, err := s.write(name, noise(size), provider.Guard{})
		s.fails(err, "ENOSPC", "no space")
	}
	s.equal(s.sh("cd small; cat plain other; ls -A"), "old\nold\nlinked\nother\nplain\n")
}

func TestSavesWorkUnderAnOddUmaskAndOnAWriteOnlyFile(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{HomeFiles: map[string]string{".bashrc": "umask 0222"}})
	large := noise(300_000)
	for name, content := range map[string]string{"small": "x", "large": large} {
		for range 2 {
			_, err := s.write(name, content, provider.Guard{})
			s.must(err)
			s.equal(s.sh("stat -c '%a %s' "+name), fmt.Sprintln(444, len(content)))
		}
	}

	s.sh("echo old | tee alone >linked; ln linked other; chmod 200 alone linked")
	_, err := s.write("alone", "new\n", provider.Guard{})
	s.must(err)
	_, err = s.write("linked", "longer\n", provider.Guard{})
	s.must(err)
	confined := provider.Policy{Mode: provider.WorkspaceWrite, Workspace: s.dir.Path}
	_, err = s.FS.Write(s.ctx(), s.file("linked"), strings.NewReader("x"), provider.WriteOptions{Policy: confined})
	s.fails(err, "EACCES", "it must be readable too")
	s.equal(s.sh("stat -c %a alone other; chmod 600 alone linked; cat alone other; ls -A"), "200\n200\nnew\nlonger\nalone\nlarge\nlinked\nother\nsmall\n")

	_, err = s.FS.Write(s.ctx(), s.file("alone"), strings.NewReader("x"), provider.WriteOptions{Policy: confined, Mode: new(fs.FileMode(0o044))})
	s.must(err)
	s.equal(s.sh("stat -c '%a %s' alone"), "44 1\n")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

// If SFTP could not reach the pinned stage, an upload would go in pieces, and only be slow.
func TestAnUploadGoesOverSFTPAndTakesItsFoldersGroup(t *testing.T) {
	t.Parallel()
	s := remoteSite(t, testhost.Config{})
	s.host.RootSh(t, "chgrp root .; chmod g+s .")
	// A default ACL overrides the umask. This is `setfacl -d -m u::rwx,g::rwx,o::rx` as the kernel stores it.
	const acl = "\x02\x00\x00\x00" + "\x01\x00\x07\x00\xff\xff\xff\xff" + "\x04\x00\x07\x00\xff\xff\xff\xff" + "\x20\x00\x05\x00\xff\xff\xff\xff"
	s.must(syscall.Setxattr(s.host.Path(s.dir.Path), "system.posix_acl_default", []byte(acl), 0))
	var open string
	atEnd := readerFunc(func([]byte) (int, error) {
		open = s.host.RootSh(t, "for pid in $(pgrep -f sftp); do readlink /proc/$pid/fd/* || true; done")
		return 0, io.EOF
	})
	_, err := s.FS.Write(s.ctx(), s.file("f"), io.MultiReader(strings.NewReader(noise(300_000)), atEnd), provider.WriteOptions{Policy: provider.Unconfined})
	s.must(err)
	if !strings.Contains(open, ".tmpdir/.f.") {
		t.Errorf("SFTP had only these open:\n%s", open)
	}
	s.equal(s.sh("stat -c '%G %a' f"), "root 664\n")
}

// The tests of provider/internal/files try every moment, but only with this computer's programs.
func TestBusyboxFollowsNoLinkThatAppearsJustBeforeTheRename(t *testing.T) {
	t.Parallel()
	s := siteOfKind(t, kinds.Small)
	s.sh("echo old >f; mkdir ~/out")
	s.host.RootSh(t, `rm /usr/bin/mv
		cat >/usr/bin/mv <<-'END'
		#!/bin/sh
		case $* in *./f) ln -sf `+testhost.Home+`/out f ;; esac
		exec busybox mv "$@"
		END
		chmod 755 /usr/bin/mv`)
	policy := provider.Policy{Mode: provider.WorkspaceWrite, Workspace: s.dir.Path}
	_, err := s.FS.Edit(s.ctx(), s.file("f"), provider.Edit{Old: "old", New: "new"}, "", policy)
	s.fails(err, provider.SandboxDenied, "workspace-write")
	s.equal(s.sh("ls -A . ~/out"), ".:\nf\n\n"+testhost.Home+"/out:\n")
}
