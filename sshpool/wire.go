package sshpool

import (
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"time"
)

// A write that took this long found the socket's buffer full, so that it ended
// shows that the peer is taking bytes.
const blockedWrite = 50 * time.Millisecond

var errWireLost = errors.New("the server closed the connection")

// wire is the bytes under a link, watched for signs of life.
type wire struct {
	net.Conn
	lost func(error) // It ends a question whose answer could no longer be sent.

	alive atomic.Bool
	first atomic.Pointer[string]
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if n > 0 {
		w.alive.Store(true)
		if sofar := w.start(); len(sofar) < 200 && !strings.Contains(sofar, "\n") {
			w.first.Store(new(sofar + string(p[:min(n, 200)])))
		}
	}
	if err != nil {
		w.lost(errWireLost)
	}
	return n, err
}

func (w *wire) Write(p []byte) (int, error) {
	start := time.Now()
	n, err := w.Conn.Write(p)
	if err != nil {
		w.lost(errWireLost)
	} else if time.Since(start) > blockedWrite {
		w.alive.Store(true)
	}
	return n, err
}

func (w *wire) start() string {
	if first := w.first.Load(); first != nil {
		return *first
	}
	return ""
}

// greeting is the first line that the peer sent.
func (w *wire) greeting() string {
	line, _, _ := strings.Cut(w.start(), "\n")
	return strings.TrimSpace(line)
}
