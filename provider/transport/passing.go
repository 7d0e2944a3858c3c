package transport

import "errors"

// Passing is a failure to connect that can tell whether it may pass by itself,
// as when a network is down. Only then is the connection tried again unasked.
type Passing interface {
	error
	MayPass() bool
}

// MayPass reports whether err is such a failure.
func MayPass(err error) bool {
	failure, knows := errors.AsType[Passing](err)
	return knows && failure.MayPass()
}
