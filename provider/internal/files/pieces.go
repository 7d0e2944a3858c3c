package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// piecesInFlight keeps the link busy, and lets other calls in between.
const piecesInFlight = 3

var (
	errReplaced   = errors.New("the file was replaced or cut short while it was read: read it again")
	errStageMoved = errors.New("its folder or its staged copy was moved during the save, and the file is as it was: save it again")
)

type piece struct {
	offset, length int64
	reply          shell.Reply
	err            error
}

func (b Bulk) downloadPieces(ctx context.Context, file string, offset, length int64, w io.Writer) error {
	var asked []chan piece
	var identity string
	for {
		for len(asked) < piecesInFlight && length > 0 {
			answer, next := make(chan piece, 1), piece{offset: offset, length: min(length, InlineRead)}
			go func() {
				next.reply, next.err = b.Resident.Call(ctx,
					shell.Command("piece", file, strconv.FormatInt(next.offset, 10), strconv.FormatInt(next.length, 10)))
				answer <- next
			}()
			asked, offset, length = append(asked, answer), offset+min(length, InlineRead), length-min(length, InlineRead)
		}
		if len(asked) == 0 {
			return nil
		}
		got := <-asked[0]
		asked = asked[1:]
		data, err := got.content(&identity)
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil || int64(len(data)) < got.length {
			return err
		}
	}
}

// content checks that the piece is whole, and of the same file as those before it.
func (p piece) content(identity *string) ([]byte, error) {
	if p.err != nil {
		return nil, p.err
	}
	state, err := ParseLook(p.reply)
	switch {
	case err != nil:
		return nil, err
	case state.Info == nil || state.Unreadable != nil:
		return nil, cmp.Or(state.Unreadable, state.Err, ErrNotExist)
	}
	const deviceField, inodeField = 6, 7
	fields := strings.Fields(state.Info.Version)
	found := fields[deviceField] + " " + fields[inodeField]
	data, _ := p.reply.Find("piece")
	if *identity = cmp.Or(*identity, found); found != *identity || int64(len(data)) < min(p.length, state.Info.Size-p.offset) {
		return nil, errReplaced
	}
	return data[:min(int64(len(data)), p.length)], nil
}

func (b Bulk) uploadPieces(ctx context.Context, aim string, source io.Reader) (size int64, err error) {
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(piecesInFlight)
	buffer := make([]byte, inlineWrite)
	for index := 0; err == nil && sending.Err() == nil; index++ {
		var count int
		count, err = io.ReadFull(source, buffer)
		size += int64(count)
		script := aim + "open_for_piece && {\n" + shell.Print(buffer[:count]) +
			fmt.Sprintf("} | put_piece %d %d || section failed\nlet_go", index, inlineWrite)
		senders.Go(func() error {
			reply, err := b.Resident.Call(ctx, script)
			if err == nil && reply.Has("failed") {
				err = pieceFailure(string(reply[0].Data))
			}
			return err
		})
	}
	// watchedReader wraps the source's own failures, so these two are its clean end.
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		err = nil
	}
	return size, cmp.Or(senders.Wait(), err, context.Cause(ctx))
}

func pieceFailure(complaint string) error {
	if complaint == "" {
		return errStageMoved
	}
	return fmt.Errorf("%w, write", ParseErrno(complaint))
}
