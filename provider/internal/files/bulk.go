package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"

	"github.com/pkg/sftp"

	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

const (
	packetSize = 32 << 10 // pkg/sftp's default

	// writesInFlight fills the 2 MiB window of an SSH channel.
	writesInFlight = 2 << 20 / packetSize
)

// errNoSFTP means that a transfer has not begun, and must take the other way.
var errNoSFTP = errors.New("SFTP cannot be used")

// Bulk moves large content: over SFTP or, failing that, in pieces through the resident shell.
type Bulk struct {
	Conn     transport.Conn
	Resident shell.Caller

	// HasSFTP reports whether SFTP works and shows the same files as the shell.
	HasSFTP func(context.Context) (bool, error)
}

// Download streams a whole regular file, last seen with that size, to w. A cut is
// an error, never a short file.
func (b Bulk) Download(ctx context.Context, file string, size int64, w io.Writer) error {
	err := b.withFile(ctx, file, os.O_RDONLY, func(source *sftp.File) error {
		// The size of a file in /proc says nothing, so a small one is read to its end.
		start := &untilShort{sink: w}
		if size > InlineRead {
			if _, err := source.WriteTo(start); !errors.Is(err, errShort) {
				return err
			}
			if start.written >= size {
				return nil
			}
		}
		_, err := io.Copy(struct{ io.Writer }{w}, io.NewSectionReader(source, start.written, math.MaxInt64))
		return err
	})
	if errors.Is(err, errNoSFTP) {
		return b.downloadPieces(ctx, file, 0, math.MaxInt64, w)
	}
	return err
}

var errShort = errors.New("a read came back short")

// untilShort ends a concurrent download at its first short packet. pkg/sftp would
// go on at the next packet's offset, and leave a hole in a file that is growing.
type untilShort struct {
	sink    io.Writer
	written int64
}

func (w *untilShort) Write(data []byte) (int, error) {
	count, err := w.sink.Write(data)
	if w.written += int64(count); err == nil && count < packetSize {
		err = errShort
	}
	return count, err
}

// DownloadRange streams up to length bytes from offset: fewer at the file's end.
func (b Bulk) DownloadRange(ctx context.Context, file string, offset, length int64, w io.Writer) error {
	err := b.withFile(ctx, file, os.O_RDONLY, func(source *sftp.File) error {
		// One large read is split into requests that travel together.
		buffer := make([]byte, min(max(length, 1), 4<<20))
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(source, offset, length), buffer)
		return err
	})
	if errors.Is(err, errNoSFTP) {
		return b.downloadPieces(ctx, file, offset, length, w)
	}
	return err
}

// ProbeSFTP reports whether SFTP sees witness, a file that only this connection's
// shell knows of. A NAS or a bastion may show SFTP another tree.
func ProbeSFTP(ctx context.Context, conn transport.Conn, witness string) (bool, error) {
	// What an rc file prints can leave the client waiting for ever.
	probing, cancel := context.WithTimeout(ctx, shell.StartPatience)
	defer cancel()
	client, release, err := conn.SFTP(probing)
	if errors.Is(err, transport.ErrBusy) {
		return false, err
	}
	if err == nil {
		stop := context.AfterFunc(probing, func() { release(true) })
		if _, err = client.Stat(witness); stop() {
			release(err != nil)
		}
	}
	return err == nil, context.Cause(ctx)
}

func (b Bulk) withFile(ctx context.Context, file string, flags int, use func(*sftp.File) error) error {
	if usable, _ := b.HasSFTP(ctx); !usable {
		return errNoSFTP
	}
	client, release, err := b.Conn.SFTP(ctx)
	if err != nil {
		return errNoSFTP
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
