package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/dshremote/dshremote/provider/internal/files"
)

// Read streams a regular file's bytes to w, in bounded memory.
func (f *FS) Read(ctx context.Context, target Target, w io.Writer) error {
	state, err := f.open(ctx, target)
	if err == nil {
		err = f.stream(ctx, target.Machine, state, w)
	}
	return fileError(ctx, "read", target.Path, err)
}

// StreamText is Read for UTF-8 text. It fails with NotText where the text stops being valid.
func (f *FS) StreamText(ctx context.Context, target Target, w io.Writer) error {
	text := newTextWriter(w)
	err := f.Read(ctx, target, text)
	if err == nil {
		err = text.Close()
	}
	return textError("read", target.Path, err)
}

// ReadText returns a whole text file of up to Limits.ReadBytes, with its line endings as they are stored.
func (f *FS) ReadText(ctx context.Context, target Target) (string, error) {
	whole := &boundedBuffer{limit: f.limits().ReadBytes}
	text := newTextWriter(whole)
	state, err := f.open(ctx, target)
	if err == nil && state.Info.Size <= whole.limit {
		if err = f.stream(ctx, target.Machine, state, text); err == nil {
			err = text.Close()
		}
	} else if err == nil {
		whole.overflowed = true
	}
	if whole.overflowed {
		return "", cannot(TooLarge, "read", target.Path, fmt.Sprintf("content exceeds the %d-byte limit", whole.limit))
	}
	if err != nil {
		return "", textError("read", target.Path, fileError(ctx, "read", target.Path, err))
	}
	return string(whole.data), nil
}

// ReadBytes returns a whole file, or TooLarge if it is longer than maxBytes or Limits.ReadBytes.
func (f *FS) ReadBytes(ctx context.Context, target Target, maxBytes int64) ([]byte, error) {
	var content []byte
	state, err := f.open(ctx, target)
	if err == nil {
		content, err = f.readWhole(ctx, target, state, min(maxBytes, f.limits().ReadBytes))
	}
	return bytes.Clone(content), fileError(ctx, "read", target.Path, err)
}

// ReadRange streams up to length bytes from offset: fewer at the end of the file, none past it.
func (f *FS) ReadRange(ctx context.Context, target Target, offset, length int64, w io.Writer) error {
	if offset < 0 || length < 0 {
		return errorf(BadInput, "a range needs an offset and a length of zero or more, not %d and %d", offset, length)
	}
	state, err := f.open(ctx, target)
	switch {
	case err != nil:
	case state.Content != nil:
		_, err = io.Copy(w, io.NewSectionReader(bytes.NewReader(state.Content), offset, length))
	default:
		err = f.download(ctx, target.Machine, state, w, func(bulk files.Bulk, done int64, w io.Writer) error {
			return bulk.DownloadRange(ctx, state.Real, offset+done, length-done, w)
		})
	}
	return fileError(ctx, "read", target.Path, err)
}

// open finds a regular file that can be read, with its content if that is small.
func (f *FS) open(ctx context.Context, target Target) (files.State, error) {
	if info, err := files.ParseInfo(target.AsOf); err == nil && info.Type == Regular {
		state := files.State{Real: target.location(), Info: info}
		state.Content = f.providers.memory.content(target.Machine, target.AsOf)
		if state.Content != nil || info.Size > files.InlineRead {
			return state, checkPlace(Place{Path: state.Real})
		}
	}
	state, err := f.look(ctx, Place{Machine: target.Machine, Path: target.location()}, files.InlineRead)
	switch {
	case err != nil:
		return state, err
	case state.Err != nil:
		return state, systemError(state.Err, "stat", target.location())
	case state.Info == nil:
		return state, cannot(NotFound, "read", target.Path, "not found")
	case state.Info.Type != Regular:
		return state, cannot(NotRegularFile, "read", target.Path, "not a regular file")
	}
	return state, unreadableError(state)
}

func unreadableError(state files.State) error {
	if state.Unreadable == nil {
		return nil
	}
	return systemError(state.Unreadable, "open", state.Real)
}

func openError(state files.State, err error) error {
	if errno, ok := errors.AsType[*files.Errno](err); ok {
		return systemError(errno, "open", state.Real)
	}
	return err
}

// stream writes the content of a regular file, and keeps it for an edit unless it is huge.
func (f *FS) stream(ctx context.Context, machine string, state files.State, w io.Writer) error {
	if state.Content != nil {
		_, err := w.Write(state.Content)
		return err
	}
	kept := &boundedBuffer{limit: min(state.Info.Size, largestRemembered), lossy: true}
	if state.Info.Size <= largestRemembered {
		kept.data = make([]byte, 0, state.Info.Size)
		w = io.MultiWriter(w, kept)
	}
	err := f.download(ctx, machine, state, w, func(bulk files.Bulk, done int64, w io.Writer) error {
		if done == 0 {
			return bulk.Download(ctx, state.Real, state.Info.Size, w)
		}
		return bulk.DownloadRange(ctx, state.Real, done, math.MaxInt64-done, w)
	})
	if err != nil {
		return err
	}
	if !kept.overflowed && int64(len(kept.data)) == state.Info.Size {
		state.Content = kept.data
		f.providers.memory.rememberContent(machine, state)
	}
	return nil
}

func (f *FS) readWhole(ctx context.Context, target Target, state files.State, limit int64) ([]byte, error) {
	if state.Info.Size > limit {
		return nil, cannot(TooLarge, "read", target.Path, fmt.Sprintf("%d bytes exceeds the %d-byte limit", state.Info.Size, limit))
	}
	if err := unreadableError(state); err != nil {
		return nil, err
	}
	// The size is only what the machine says.
	whole := &boundedBuffer{limit: limit, data: make([]byte, 0, min(state.Info.Size, f.limits().EditBytes))}
	err := f.stream(ctx, target.Machine, state, whole)
	if whole.overflowed {
		return nil, cannot(TooLarge, "read", target.Path, fmt.Sprintf("content exceeds the %d-byte limit", limit))
	}
	return whole.data, err
}

// boundedBuffer fails a write past its limit or, if lossy, drops it.
type boundedBuffer struct {
	limit int64
	lossy bool

	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.overflowed = b.overflowed || int64(len(b.data)+len(data)) > b.limit; !b.overflowed {
		b.data = append(b.data, data...)
	} else if !b.lossy {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}
