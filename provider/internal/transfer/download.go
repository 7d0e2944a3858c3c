package transfer

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

var (
	errForeignName = errors.New("no file can have that name on this computer")
	errOccupied    = errors.New("the destination has a folder in this file's place: remove that")
	errUnasked     = errors.New("the machine sent a file that was not asked for")
	errEndless     = errors.New("the machine sent far more than a file's size: copy it again once it has stopped growing")
)

// maxGrowth is how far content may run past twice its listed size, as that of a log or of a file in /proc may.
const maxGrowth = 64 << 20

func (e entry) mostContent() int64 { return 2*min(e.size, 1<<61) + maxGrowth }

// rationed keeps a machine from filling this computer's disk.
type rationed struct {
	io.Writer
	left int64
}

func (r *rationed) Write(data []byte) (int, error) {
	if r.left -= int64(len(data)); r.left < 0 {
		return 0, errEndless
	}
	return r.Writer.Write(data)
}

// download believes nothing that the machine says. It writes only through root,
// only into real folders that it has checked, and replaces a link without following it.
type download struct {
	*copying
	root *os.Root
}

// Download copies from the machine. version is that of the source, from a look.
func Download(ctx context.Context, job Job, version string) error {
	top, err := parseVersion(version)
	if err != nil {
		return err
	}
	if !isLocalName(job.Name) {
		return errForeignName
	}
	d := download{copying: &copying{Job: job}}
	if d.root, err = os.OpenRoot(job.Root); err != nil {
		return err
	}
	defer d.root.Close()
	if top.name = "."; !top.mode.IsDir() {
		return d.moveFiles(ctx, d, []entry{top})
	}

	listing, err := d.listThere(ctx)
	if err != nil {
		return err
	}
	t, err := d.sortOut(listing, d.admit)
	if err != nil {
		return err
	}
	if err := d.moveFiles(ctx, d, t.files); err != nil {
		return err
	}
	for _, folder := range slices.Backward(t.folders) {
		if name := d.local(folder.name); name != "." {
			if err := cmp.Or(d.root.Chtimes(name, time.Time{}, folder.modified), d.root.Chmod(name, folder.keptMode())); err != nil {
				d.skip(folder.name, err)
			}
		}
	}
	return nil
}

// isLocalName refuses what Windows would take for a device, a stream, a drive or two names.
func isLocalName(name string) bool {
	return filepath.IsLocal(name) && (filepath.Separator == '/' || !strings.ContainsAny(name, `\:`))
}

func (d download) local(name string) string { return filepath.Join(d.Name, name) }

func (d download) admit(e entry) error {
	if !isLocalName(e.name) {
		return errForeignName
	}
	if !e.mode.IsDir() {
		return nil
	}
	switch info, err := d.root.Lstat(d.local(e.name)); {
	case errors.Is(err, fs.ErrNotExist):
		return d.root.Mkdir(d.local(e.name), 0o700)
	case err != nil:
		return err
	case !info.IsDir():
		return errBlocked
	case info.Mode()&0o700 != 0o700 && d.local(e.name) != ".":
		// An earlier copy may have left it read-only. It gets its mode at the end.
		return d.root.Chmod(d.local(e.name), info.Mode()|0o700)
	}
	return nil
}

// staged is a file or link under a temporary name, beside its destination.
type staged struct {
	entry
	temporary string
	link      string
}

func (d download) stage(e entry) staged {
	return staged{entry: e, temporary: filepath.Join(filepath.Dir(d.local(e.name)), stageName())}
}

func (d download) create(s staged) (*os.File, error) {
	return d.root.OpenFile(s.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (d download) publish(s staged) (err error) {
	if !s.isLink() {
		err = cmp.Or(d.root.Chtimes(s.temporary, time.Time{}, s.modified), d.root.Chmod(s.temporary, s.keptMode()))
	}
	if err == nil {
		err = d.root.Rename(s.temporary, d.local(s.name))
	}
	if err != nil {
		_ = d.root.Remove(s.temporary)
		if info, _ := d.root.Lstat(d.local(s.name)); info != nil && info.IsDir() {
			return errOccupied
		}
	}
	return err
}

// batch publishes nothing until tar has succeeded, because tar pads a file that shrinks.
func (d download) batch(ctx context.Context, small []entry) error {
	args := []string{d.Source}
	in := unpacking{download: d, meter: meter{copying: d.copying}, wanted: map[string]entry{}, got: map[string]staged{}}
	for _, e := range small {
		args, in.wanted[e.name] = append(args, "./"+e.name), e
	}
	archive, output := io.Pipe()
	unpacked := make(chan error, 1)
	go func() {
		err := in.unpack(archive)
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
			_, _ = io.CopyN(io.Discard, archive, maxGrowth)
		}
		archive.CloseWithError(err)
		unpacked <- err
	}()
	_, err := d.run(ctx, errand.Errand{Command: shell.Command("pack", args...), Output: output})
	_ = output.Close()
	if err = cmp.Or(err, <-unpacked); err != nil {
		for _, s := range in.got {
			_ = d.root.Remove(s.temporary)
		}
		in.meter.undo()
		return d.findCulprit(ctx, small, err)
	}

	for _, e := range small {
		if _, neverCame := in.wanted[e.name]; neverCame {
			d.skip(e.name, errUnreadable)
		} else if s, ok := in.got[e.name]; ok {
			if err := d.publish(s); err != nil {
				d.skip(e.name, err)
			}
		}
	}
	d.advance(0, len(small))
	return nil
}

// findCulprit tries each half of a batch that tar has failed on.
func (d download) findCulprit(ctx context.Context, small []entry, err error) error {
	if _, failed := errors.AsType[*errand.Failure](err); !failed {
		return err
	}
	if len(small) == 1 {
		d.skip(small[0].name, err)
		return nil
	}
	if err := d.batch(ctx, small[:len(small)/2]); err != nil {
		return err
	}
	return d.batch(ctx, small[len(small)/2:])
}

// unpacking stages the files of one archive.
type unpacking struct {
	download download
	meter    meter
	wanted   map[string]entry // not seen yet
	got      map[string]staged
}

func (u *unpacking) unpack(stream io.Reader) error {
	buffer := make([]byte, 64<<10)
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		e, asked := u.wanted[path.Clean(header.Name)]
		if !asked {
			return errUnasked
		}
		delete(u.wanted, e.name)
		if err := u.take(e, header, archive, buffer); err != nil {
			return err
		}
	}
}

func (u *unpacking) take(e entry, header *tar.Header, content io.Reader, buffer []byte) error {
	d := u.download
	s := d.stage(e)
	switch first, known := u.got[path.Clean(header.Linkname)]; {
	case header.Typeflag == tar.TypeSymlink && e.isLink():
		s.link = header.Linkname
	case header.Typeflag == tar.TypeLink && known && first.isLink() == e.isLink():
		// tar sends the content of hard links once.
		if s.link = first.link; !e.isLink() {
			twin, err := d.root.Open(first.temporary)
			if err != nil {
				return err
			}
			defer twin.Close()
			content = twin
		}
	case header.Typeflag != tar.TypeReg || e.isLink():
		d.skip(e.name, errChanged)
		return nil
	case header.ModTime.Unix() != e.modified.Unix():
		s.modified = header.ModTime
	}

	if e.isLink() {
		if err := d.root.Symlink(s.link, s.temporary); err != nil {
			d.skip(e.name, err) // As on Windows, without the right to make links.
		} else {
			u.got[e.name] = s
		}
		return nil
	}
	file, err := d.create(s)
	if err != nil {
		d.skip(e.name, err)
		return nil
	}
	u.got[e.name] = s
	_, err = io.CopyBuffer(&rationed{io.MultiWriter(file, &u.meter), e.mostContent()}, content, buffer)
	return cmp.Or(err, file.Close())
}

type stripedDownload struct {
	download
	staged staged
	file   *os.File
}

func (d download) open(_ context.Context, large entry) (striped, error) {
	s := d.stage(large)
	file, err := d.create(s)
	if err != nil {
		return nil, fileError{err}
	}
	return stripedDownload{d, s, file}, nil
}

// move reads the last stripe to the file's end, since the size of a file in /proc says nothing.
func (d stripedDownload) move(ctx context.Context, s stripe) error {
	args := []string{path.Join(d.Source, d.staged.name), blockSize, blocks("skip", s.offset)}
	if !s.last {
		args = append(args, blocks("count", s.length))
	}
	got := meter{copying: d.copying}
	output := &rationed{io.MultiWriter(io.NewOffsetWriter(d.file, s.offset), &got), d.staged.mostContent() - s.offset}
	version, err := d.run(ctx, errand.Errand{Command: shell.Command("send_stripe", args...), Output: output})
	if _, failed := errors.AsType[*errand.Failure](err); failed || errors.Is(err, errEndless) {
		return fileError{err}
	} else if err != nil {
		return err
	}
	after, err := parseVersion(version)
	if err == nil && (!intact(d.staged.entry, after) || !s.last && got.counted != s.length) {
		return fileError{errChanged}
	}
	return err
}

func (d stripedDownload) finish(_ context.Context, whole bool) error {
	if err := d.file.Close(); err != nil || !whole {
		_ = d.root.Remove(d.staged.temporary)
		return err
	}
	if err := d.publish(d.staged); err != nil {
		return fileError{err}
	}
	return nil
}
