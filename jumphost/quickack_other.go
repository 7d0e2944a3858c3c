//go:build !linux

package jumphost

import "net"

func acknowledgeAtOnce(conn net.Conn) net.Conn { return conn }
