package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/dshremote/dshremote/provider/internal/files"
)

// Code classifies an [Error]. Besides the constants, it may be the name of a
// system error on the machine, such as "EACCES", where DSH passes that on too.
type Code string

// DSH's own codes.
const (
	NotFound           Code = "FS_NOT_FOUND"
	NotDirectory       Code = "FS_NOT_DIRECTORY"
	NotText            Code = "FS_NOT_TEXT"
	NotRegularFile     Code = "FS_NOT_REGULAR_FILE"
	TooLarge           Code = "FS_TOO_LARGE"
	PermissionDenied   Code = "FS_PERMISSION_DENIED"
	SandboxDenied      Code = "FS_SANDBOX_DENIED"
	IOError            Code = "FS_IO_ERROR"
	StaleVersion       Code = "FS_STALE_VERSION"
	NotObserved        Code = "FS_NOT_OBSERVED"
	AmbiguousEdit      Code = "FS_AMBIGUOUS_EDIT"
	EditNotFound       Code = "FS_EDIT_NOT_FOUND"
	Aborted            Code = "FS_ABORTED"
	SandboxUnavailable Code = "SANDBOX_UNAVAILABLE"
)

// The codes for what cannot happen locally.
const (
	// BadInput: the request makes no sense, and nothing was done.
	BadInput Code = "BAD_INPUT"
	// NotConfigured: the workspace's machine was removed.
	NotConfigured Code = "MACHINE_NOT_CONFIGURED"
	// Unavailable: the machine cannot be reached or used.
	Unavailable Code = "MACHINE_UNAVAILABLE"
	// OtherMachine: a path names an anchor of a machine other than the caller's.
	OtherMachine Code = "OTHER_MACHINE"
	// UnknownOutcome: a save or a command may have taken effect. It is never repeated.
	UnknownOutcome Code = "UNKNOWN_OUTCOME"
	// Moved: a guessed target is another file. Resolve it again, and choose the guard anew.
	Moved Code = "MOVED"
	// NoWorkingFolder and NoProgram: a command could not start. Errno says why.
	NoWorkingFolder Code = "NO_WORKING_FOLDER"
	NoProgram       Code = "NO_PROGRAM"
)

// Error is the error of every provider call. Its message is fit for a model: it
// names remote paths only.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Errno   string `json:"errno,omitempty"`
	Cause   error  `json:"-"`
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// CodeOf returns err's code, or "" if it has none.
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return ""
}

func errorf(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: cause.Error(), Cause: cause}
}

// cannot words an error as DSH does, which puts the path in quotes without escaping it.
func cannot(code Code, verb, path, reason string) *Error {
	return errorf(code, `cannot %s "%s": %s`, verb, path, reason)
}

// systemError words a failed system call as Node does.
func systemError(errno *files.Errno, call, path string) *Error {
	return errorf(Code(errno.Code), "%w, %s '%s'", errno, call, path)
}

// fileError gives a code to whatever stopped a file operation.
func fileError(ctx context.Context, verb, path string, err error) error {
	errno, isErrno := errors.AsType[*files.Errno](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, files.ErrUnknownOutcome):
		return errorf(UnknownOutcome, `cannot %s "%s": %w`, verb, path, err)
	case ctx.Err() != nil && errors.Is(err, context.Cause(ctx)):
		return &Error{Code: Aborted, Message: verb + " aborted", Cause: err}
	case CodeOf(err) != "":
		return err
	case isErrno:
		return errorf(Code(errno.Code), "%w", err)
	}
	return errorf(IOError, `cannot %s "%s": %w`, verb, path, err)
}
