package service

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/dshremote/dshremote/provider"
)

// A frame is a kind, a length in four big-endian bytes, and that many bytes. An
// answer is any content on two streams, then for a tool perhaps a snapshot, and
// then one result or error. All but the content is JSON.
const (
	firstStream   = '1'
	secondStream  = '2'
	snapshotFrame = 'S'
	resultFrame   = 'R'
	errorFrame    = 'E'

	maxContentFrame = 256 << 10
)

// frameWriter is safe for concurrent use.
type frameWriter struct {
	mu       sync.Mutex
	buffer   *bufio.Writer
	response *http.ResponseController
}

func newFrameWriter(w http.ResponseWriter) *frameWriter {
	return &frameWriter{buffer: bufio.NewWriterSize(w, 64<<10), response: http.NewResponseController(w)}
}

func (f *frameWriter) write(kind byte, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = f.buffer.Write(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(data))))
	_, err := f.buffer.Write(data) // The buffer keeps an earlier failure.
	return err
}

func (f *frameWriter) writeJSON(kind byte, value any) {
	data, _ := json.Marshal(value)
	_ = f.write(kind, data) // A failure means that the caller has gone.
}

func (f *frameWriter) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A failure means that the caller has gone, which also cancels the call.
	if f.buffer.Flush() == nil {
		_ = f.response.Flush()
	}
}

func (f *frameWriter) finish(result any, err error) {
	kind := byte(resultFrame)
	if err != nil {
		kind, result = errorFrame, &provider.Error{Code: provider.IOError, Message: err.Error()}
		if known, ok := errors.AsType[*provider.Error](err); ok {
			result = known
		}
	}
	f.writeJSON(kind, result)
	_ = f.buffer.Flush()
}

// stream returns the writer of one stream. A live one sends each write at once.
func (f *frameWriter) stream(kind byte, live bool) io.Writer {
	return &streamWriter{f, kind, live}
}

type streamWriter struct {
	frames *frameWriter
	kind   byte
	live   bool
}

func (w *streamWriter) Write(data []byte) (int, error) {
	for sent := 0; sent < len(data); sent += maxContentFrame {
		if err := w.frames.write(w.kind, data[sent:min(len(data), sent+maxContentFrame)]); err != nil {
			return sent, err
		}
	}
	if w.live {
		w.frames.flush()
	}
	return len(data), nil
}
