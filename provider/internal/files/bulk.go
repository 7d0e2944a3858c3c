package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

// writesInFlight fills the 2 MiB window of an SSH channel with 32 KiB packets.
const writesInFlight = 64

// Download streams a whole regular file to w. A cut is an error, never a short file.
func Download(ctx context.Context, conn transport.Conn, file string, w io.Writer) error {
	return withFile(ctx, conn, file, os.O_RDONLY, func(source *sftp.File) error {
		_, err := source.WriteTo(w)
		return err
	})
}

// DownloadRange streams up to length bytes from offset: fewer at the file's end.
func DownloadRange(ctx context.Context, conn transport.Conn, file string, offset, length int64, w io.Writer) error {
	return withFile(ctx, conn, file, os.O_RDONLY, func(source *sftp.File) error {
		// One large read is split into requests that travel together.
		buffer := make([]byte, min(max(length, 1), 4<<20))
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(source, offset, length), buffer)
		return err
	})
}

func upload(ctx context.Context, conn transport.Conn, file string, content io.Reader) (size int64, err error) {
	err = withFile(ctx, conn, file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, func(staged *sftp.File) error {
		source := &watchedReader{Reader: content}
		size, err = staged.ReadFromWithConcurrency(source, writesInFlight)
		if source.err != nil {
			return source.err
		}
		return err
	})
	return size, err
}

// watchedReader keeps the failure of a source, because pkg/sftp takes
// io.ErrUnexpectedEOF, which is how a cut stream ends, for a clean end.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	if err != nil && err != io.EOF {
		r.err = fmt.Errorf("the content could not be read to its end: %w", err)
		return count, r.err
	}
	return count, err
}

func withFile(ctx context.Context, conn transport.Conn, file string, flags int, use func(*sftp.File) error) error {
	client, release, err := conn.SFTP(ctx)
	if err != nil {
		return fmt.Errorf("large files need SFTP, which is not available: %w", err)
	}
	var once sync.Once
	stop := context.AfterFunc(ctx, func() { once.Do(func() { release(true) }) })

	opened, err := client.OpenFile(file, flags)
	if err == nil {
		// A lost link can pass for the file's end, but not for a confirmed close.
		useErr := use(opened)
		if err = opened.Close(); useErr != nil {
			err = useErr
		}
	}
	stop()
	lost := errors.Is(err, sftp.ErrSSHFxConnectionLost) || errors.Is(err, io.EOF)
	once.Do(func() { release(lost) })

	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case lost:
		return shell.ErrLost
	case opened == nil && errors.Is(err, fs.ErrPermission):
		return ErrPermission
	case opened == nil && errors.Is(err, fs.ErrNotExist):
		return ErrNotExist
	}
	return err
}
