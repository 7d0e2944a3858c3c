// Package browser tests the GUI in Chromium, against real `dsh web` and real sshd.
//
// Each story is a script in stories/, which drives the page. The Go test starts
// the machines and DSH for it, and does what it asks of them; see rig.mjs.
package browser
