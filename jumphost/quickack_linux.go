package jumphost

import (
	"net"
	"syscall"
)

// acknowledgeAtOnce turns delayed ACKs off. sshd keeps Nagle's algorithm on
// until a session starts, which on a jump host is never, so its second small
// packet would wait 40 ms for our ACK of the first.
func acknowledgeAtOnce(conn net.Conn) net.Conn {
	if socket, isSocket := conn.(syscall.Conn); isSocket {
		if raw, err := socket.SyscallConn(); err == nil {
			return &quickAckConn{conn, raw}
		}
	}
	return conn
}

type quickAckConn struct {
	net.Conn
	raw syscall.RawConn
}

// Read sets the option anew each time, because Linux keeps clearing it.
func (c *quickAckConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	_ = c.raw.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	})
	return n, err
}
