package service

import (
	"io"
	"net"
	"sync"
)

// stdioListener accepts one connection, made of two streams, and closes with it.
type stdioListener struct {
	conn   chan net.Conn
	closed chan struct{}
	close  func()
}

func listenOn(in io.Reader, out io.Writer) net.Listener {
	l := &stdioListener{conn: make(chan net.Conn, 1), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })

	// net.Pipe supplies the deadlines and the Close that net/http needs and stdio lacks.
	ours, theirs := net.Pipe()
	l.conn <- theirs
	for _, pump := range []func() (int64, error){
		func() (int64, error) { return io.Copy(ours, in) },
		func() (int64, error) { return io.Copy(out, ours) },
	} {
		go func() {
			_, _ = pump()
			_ = ours.Close()
			l.close()
		}()
	}
	return l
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
