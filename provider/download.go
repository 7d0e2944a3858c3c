package provider

import (
	"context"
	"errors"
	"io"

	"github.com/dshremote/dshremote/provider/internal/files"
	"github.com/dshremote/dshremote/provider/internal/shell"
)

// maxGrowth is how far content may run past twice its file's size, as that of a log or
// of a file in /proc may, before it is taken to be endless.
const maxGrowth = 64 << 20

var (
	errEndless        = errors.New("its content runs far past its size, and may have no end: read a range of it")
	errChangedWhenCut = errors.New("the connection was lost, and the file has changed since: read it again")
)

// download runs fetch, and after a lost link again from where that stopped, if the file is still the same.
func (f *FS) download(ctx context.Context, machine string, state files.State, w io.Writer,
	fetch func(bulk files.Bulk, done int64, w io.Writer) error,
) error {
	h := f.providers.host(machine)
	sink := &downloadSink{w: w, size: state.Info.Size}
	for tries := (persistence{wait: h.reconnectWait(ctx)}); ; {
		on, err := h.session(ctx)
		if err != nil {
			return err
		}
		before := sink.done
		if err = fetch(on.bulk(), before, sink); err == nil || sink.failed || ctx.Err() != nil {
			return openError(state, err)
		}
		if sink.done > before {
			tries = persistence{wait: tries.wait}
		}
		on.link.settle()
		if lost := on.link.lost(); !lost && !errors.Is(err, shell.ErrLost) || !tries.again(lost) {
			return openError(state, err)
		}
		switch now, err := f.look(ctx, Place{Machine: machine, Path: state.Real}, 0); {
		case err != nil:
			return err
		case now.Version() != state.Version():
			return errChangedWhenCut
		}
	}
}

type downloadSink struct {
	w          io.Writer
	size, done int64
	failed     bool
}

func (s *downloadSink) Write(data []byte) (count int, err error) {
	if err = errEndless; (s.done-maxGrowth)/2 <= s.size {
		count, err = s.w.Write(data)
	}
	s.done, s.failed = s.done+int64(count), err != nil
	return count, err
}
