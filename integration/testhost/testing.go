//go:build linux

package testhost

import (
	"strings"
	"testing"
	"time"
)

// New is [Start] for a test: it fails the test on an error and closes the host
// at the end, after printing sshd's log if the test failed.
func New(tb testing.TB, cfg Config) *Host {
	tb.Helper()
	h, err := Start(cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if log := h.Log(); tb.Failed() && log != "" {
			lines := strings.Split(strings.TrimSpace(log), "\n")
			tb.Logf("end of the log of sshd at %s:\n%s", h.Addr, strings.Join(lines[max(0, len(lines)-8):], "\n"))
		}
		h.Close()
	})
	return h
}

// NewRelay is [StartRelay] for a test.
func NewRelay(tb testing.TB, target string, rtt time.Duration) *Relay {
	tb.Helper()
	r, err := StartRelay(target, rtt)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(r.Close)
	return r
}

// Sh is [Machine.Run] as [User]; it fails the test on an error.
func (m *Machine) Sh(tb testing.TB, script string) string {
	tb.Helper()
	return m.mustRun(tb, User, script)
}

// RootSh is [Machine.Run] as [Root]; it fails the test on an error.
func (m *Machine) RootSh(tb testing.TB, script string) string {
	tb.Helper()
	return m.mustRun(tb, Root, script)
}

func (m *Machine) mustRun(tb testing.TB, account, script string) string {
	tb.Helper()
	out, err := m.Run(account, script)
	if err != nil {
		tb.Fatal(err)
	}
	return out
}

// Eventually waits until check returns nil, for a change that nothing announces,
// such as the end of a remote process. It fails the test with the last error
// after a time that even a busy machine does not need.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			tb.Error(err)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
