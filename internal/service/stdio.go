package service

import (
	"io"
	"net"
	"os"
	"runtime"
	"sync"
)

// stdioListener accepts one connection, and closes with it.
type stdioListener struct {
	conn   chan net.Conn
	closed chan struct{}
	close  func()
}

func listenOn(in io.Reader, out io.Writer) net.Listener {
	l := &stdioListener{conn: make(chan net.Conn, 1), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	l.conn <- &closingConn{connOf(in, out), l.close}
	return l
}

func connOf(in io.Reader, out io.Writer) net.Conn {
	// A socket is served as it is, which spares each call a blocked thread and two hand-overs.
	// Windows has a named pipe there, which even a failed try would disturb.
	if file, ok := in.(*os.File); ok && out == io.Writer(file) && runtime.GOOS != "windows" {
		if socket, err := net.FileConn(file); err == nil {
			return socket
		}
	}
	// net.Pipe supplies the deadlines and the Close that net/http needs and stdio lacks.
	ours, theirs := net.Pipe()
	pump := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		_ = ours.Close()
	}
	go pump(ours, in)
	go pump(out, ours)
	return theirs
}

// closingConn tells when net/http has finished with it.
type closingConn struct {
	net.Conn
	closed func()
}

func (c *closingConn) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

func (l *stdioListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conn:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *stdioListener) Close() error {
	l.close()
	return nil
}

func (l *stdioListener) Addr() net.Addr { return &net.UnixAddr{Name: "stdio", Net: "pipe"} }
