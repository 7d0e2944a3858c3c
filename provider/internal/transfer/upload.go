package transfer

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dshremote/dshremote/provider/internal/errand"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// tidyTimeout bounds the removal of a stage after a cancellation.
const tidyTimeout = 5 * time.Second

type upload struct{ *copying }

// Upload copies to the machine.
func Upload(ctx context.Context, job Job) error {
	u := upload{&copying{Job: job}}
	info, err := os.Stat(job.Source)
	if err != nil {
		return err
	}
	listing := []entry{entryOf(".", info)}
	if !info.IsDir() {
		return u.moveFiles(ctx, u, listing)
	}

	if listing, err = u.listHere(ctx, listing, "."); err != nil {
		return err
	}
	blocked, err := u.makeFolders(ctx, listing)
	if err != nil {
		return err
	}
	t, err := u.sortOut(listing, func(e entry) error { return blocked[u.remote(e.name)] })
	if err != nil {
		return err
	}
	if err := u.moveFiles(ctx, u, t.files); err != nil {
		return err
	}
	return u.restoreFolders(ctx, t.folders)
}

// remote is an entry's name as the scripts take it.
func (u upload) remote(name string) string { return "./" + path.Join(u.Name, name) }

// remoteMode gives ordinary modes to the files of Windows, which calls everything writable by all.
func remoteMode(e entry) int64 {
	switch mode := unixMode(e.keptMode()); {
	case filepath.Separator == '/':
		return mode
	case e.mode.IsDir():
		return 0o755
	default:
		return mode &^ 0o022
	}
}

func (u upload) makeFolders(ctx context.Context, listing []entry) (map[string]error, error) {
	var folders []entry
	for _, e := range listing {
		if e.mode.IsDir() {
			folders = append(folders, entry{name: u.remote(e.name)})
		}
	}
	blocked := map[string]error{}
	for _, run := range split(folders, math.MaxInt64) {
		args := []string{u.Root}
		for _, e := range run {
			if blocked["./"+path.Dir(e.name)] != nil {
				blocked[e.name] = errBlocked
			} else {
				args = append(args, e.name)
			}
		}
		var refused strings.Builder
		if _, err := u.ask(ctx, errand.Errand{Command: shell.Command("make_folders", args...), Output: &refused}); err != nil {
			return nil, err
		}
		for record := range strings.SplitSeq(refused.String(), "\x00") {
			if name, closed := strings.CutPrefix(record, "c"); closed {
				blocked[name] = errClosed
			} else {
				blocked[strings.TrimPrefix(record, "b")] = errBlocked
			}
		}
		// The next run may start deep inside one of them.
		for _, e := range run {
			blocked[e.name] = cmp.Or(blocked[e.name], blocked["./"+path.Dir(e.name)])
		}
	}
	return blocked, nil
}

// restoreFolders goes from the inside out, since a mode may close a folder.
func (u upload) restoreFolders(ctx context.Context, folders []entry) error {
	if u.Name == "." {
		folders = folders[1:]
	}
	slices.Reverse(folders)
	for _, run := range split(folders, math.MaxInt64) {
		args := []string{u.Root}
		for at, e := range run {
			if at == 0 || e.mode != run[at-1].mode {
				args = append(args, strconv.FormatInt(remoteMode(e), 8))
			}
			args = append(args, u.remote(e.name))
		}
		_, err := u.ask(ctx, errand.Errand{Command: shell.Command("restore_folders", args...), Input: func(w io.Writer) error {
			archive := tar.NewWriter(w)
			for _, e := range run {
				e.mode |= 0o700
				if err := archive.WriteHeader(headerOf(e, tar.TypeDir, u.remote(e.name)+"/")); err != nil {
					return err
				}
			}
			return archive.Close()
		}})
		if failure, failed := errors.AsType[*errand.Failure](err); failed {
			u.reportLines(cmp.Or(failure.Remarks, failure.Error()))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// headerOf uses GNU's format, which every tar reads, and which takes a name as plain bytes.
func headerOf(e entry, kind byte, name string) *tar.Header {
	return &tar.Header{Format: tar.FormatGNU, Typeflag: kind, Name: name, Mode: remoteMode(e), ModTime: e.modified.Truncate(time.Second)}
}

// spoiled is a file that failed after a part of it was sent.
type spoiled struct {
	error
	at int
}

func (u upload) batch(ctx context.Context, small []entry) error {
	stage := stageName()
	stageOf := func(e entry) string { return "./" + path.Join(path.Dir(u.remote(e.name)), stage) }
	var stages []string
	for _, e := range small {
		stages = append(stages, stageOf(e))
	}
	slices.Sort(stages)
	stages = slices.Compact(stages)

	sent, unread := meter{copying: u.copying}, map[string]error{}
	complaints, err := u.run(ctx, errand.Errand{
		Command: shell.Command("unpack", append([]string{u.Root}, stages...)...),
		Input: func(w io.Writer) error {
			buffered := bufio.NewWriterSize(w, 64<<10)
			archive := tar.NewWriter(buffered)
			for at, e := range small {
				err := u.pack(archive, e, stageOf(e)+"/"+path.Base(e.name), &sent)
				if own, ok := errors.AsType[fileError](err); ok {
					unread[e.name] = own.error
				} else if errors.Is(err, errChanged) {
					return spoiled{err, at}
				} else if err != nil {
					return err
				}
			}
			end := headerOf(entry{modified: small[0].modified}, tar.TypeReg, stages[0]+"/"+stage)
			return cmp.Or(archive.WriteHeader(end), archive.Close(), buffered.Flush())
		},
	})
	if bad, ok := errors.AsType[spoiled](err); ok {
		sent.undo()
		u.skip(small[bad.at].name, bad.error)
		if len(small) == 1 {
			return nil
		}
		return u.batch(ctx, slices.Concat(small[:bad.at], small[bad.at+1:]))
	} else if err != nil {
		return err
	}
	for _, e := range small {
		if err := unread[e.name]; err != nil {
			u.skip(e.name, err)
		}
	}
	u.reportLines(complaints)
	u.advance(0, len(small))
	return nil
}

// pack gives a fileError if it has written nothing.
func (u upload) pack(archive *tar.Writer, e entry, name string, sent io.Writer) error {
	if e.isLink() {
		link, err := os.Readlink(filepath.Join(u.Source, e.name))
		if err != nil {
			return fileError{err}
		}
		header := headerOf(e, tar.TypeSymlink, name)
		header.Linkname = filepath.ToSlash(link)
		return archive.WriteHeader(header)
	}
	file, err := u.openHere(e)
	if err != nil {
		return err
	}
	defer file.Close()
	header := headerOf(file.entry, tar.TypeReg, name)
	header.Size = file.size
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	return file.send(io.MultiWriter(archive, sent), 0, file.size)
}

// localFile is an open source, as it was when opened.
type localFile struct {
	*os.File
	entry
}

func (u upload) openHere(e entry) (localFile, error) {
	file, err := os.Open(filepath.Join(u.Source, e.name))
	if err != nil {
		return localFile{}, fileError{err}
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return localFile{}, fileError{cmp.Or(err, errChanged)}
	}
	if info.Size() == 0 && hidesContent(file) {
		_ = file.Close()
		return localFile{}, fileError{errors.New("it does not tell its size, like the files of /proc: pipe it to `dshremote write`")}
	}
	return localFile{file, entryOf(e.name, info)}, nil
}

// hidesContent tells a file that only seems empty from one that has just grown.
func hidesContent(file *os.File) bool {
	if count, _ := file.ReadAt(make([]byte, 1), 0); count == 0 {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Size() == 0
}

func (f localFile) send(w io.Writer, offset, length int64) error {
	count, err := io.CopyBuffer(w, io.NewSectionReader(f, offset, length), make([]byte, min(length+1, block)))
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && (count < length || !intact(f.entry, entryOf(f.name, info))) {
		return errChanged
	}
	return err
}

type stripedUpload struct {
	upload
	source localFile
	staged string
}

// open has the resident shell remember the stage, which it removes if the link is lost.
func (u upload) open(ctx context.Context, large entry) (striped, error) {
	source, err := u.openHere(large)
	if err != nil {
		return nil, err
	}
	if !intact(large, source.entry) {
		_ = source.Close()
		return nil, fileError{errChanged}
	}
	source.size = large.size // The stripes are cut to the listing.
	destination := path.Join(u.Root, u.Name, large.name)
	stage := path.Join(path.Dir(destination), stageName())
	file := stripedUpload{u, source, stage + "/" + path.Base(destination)}
	reply, err := u.Runner.Resident.Call(ctx, shell.Command("stage_copy", stage))
	if err == nil && !reply.Has("staged") {
		err = fileError{&errand.Failure{Remarks: strings.ReplaceAll(string(reply[0].Data), stage, destination)}}
	}
	if err != nil {
		_ = file.finish(ctx, false)
		return nil, err
	}
	return file, nil
}

func (u stripedUpload) move(ctx context.Context, s stripe) error {
	_, err := u.run(ctx, errand.Errand{
		Command: shell.Command("take_stripe", u.staged, blockSize, blocks("seek", s.offset)),
		Input: func(w io.Writer) error {
			return u.source.send(io.MultiWriter(w, &meter{copying: u.copying}), s.offset, s.length)
		},
	})
	if errors.Is(err, errChanged) {
		return fileError{err}
	}
	return err
}

func (u stripedUpload) finish(ctx context.Context, whole bool) (err error) {
	_ = u.source.Close()
	if e := u.source.entry; whole {
		_, err = u.ask(ctx, errand.Errand{Command: shell.Command("publish_file",
			u.staged, strconv.FormatInt(e.size, 10), strconv.FormatInt(remoteMode(e), 8), e.modified.UTC().Format("200601021504.05"))})
		if _, failed := errors.AsType[*errand.Failure](err); failed {
			err = fileError{err}
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	_, _ = u.Runner.Resident.Call(ctx, shell.Command("discard_copy", path.Dir(u.staged)))
	return err
}
