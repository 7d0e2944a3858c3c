// Package conformance holds one contract for the Go providers over every
// transport, and the tests of the CLI and of a failing link, all against real
// OpenSSH.
package conformance
