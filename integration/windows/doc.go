// Package windows runs the Windows build under Wine, against real sshd.
package windows
