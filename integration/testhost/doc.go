//go:build linux

// Package testhost starts throwaway machines that are really elsewhere.
//
// A server that shares the test's filesystem cannot catch a call that ran
// locally. A [Machine] therefore has its own mount, PID and UTS namespaces:
// its /srv, /home, /root, /tmp, /var/tmp and /run are private and in memory,
// and its /etc and /usr are private copy-on-write views, so that a test may add
// accounts and remove programs. Only the network is shared. A [Host] is a
// Machine that runs OpenSSH's sshd, and a [Relay] is the link to it.
//
// Everything on a machine ends when it is closed or when its owner dies.
// The package needs Linux and root.
package testhost
