// Package login tests the ways in against real OpenSSH, beside the real ssh
// client wherever both apply. Its coldbench command times them.
package login
