package provider

import (
	"strconv"
	"strings"
)

const sigterm = 15

// linuxSignals are the machine's numbers, from 1, which need not be this computer's.
var linuxSignals = strings.Fields(`HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM
	STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`)

func signalled(number int) Exit {
	name := strconv.Itoa(number)
	if number <= len(linuxSignals) {
		name = linuxSignals[number-1]
	}
	return Exit{Code: 128 + number, Signal: "SIG" + name}
}
