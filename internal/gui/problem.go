package gui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/provider"
	"github.com/dshremote/dshremote/sshpool"
)

// Problem is a failure as a page shows it. The page has words for most codes in
// each of its languages, and Message gives the particulars.
type Problem struct {
	// Code is a provider.Code, the form field at fault, or one of this package's own.
	Code    string `json:"code"`
	Message string `json:"message"`

	// The rest is set for a failure to connect.
	Stage sshpool.Stage `json:"stage,omitempty"`
	Hop   string        `json:"hop,omitempty"`
	Fix   string        `json:"fix,omitempty"`
}

func (p *Problem) Error() string { return p.Message }

func problemf(code, format string, args ...any) *Problem {
	return &Problem{Code: code, Message: printable.Line(fmt.Sprintf(format, args...))}
}

func problemOf(err error) *Problem {
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	}
	failure, ok := errors.AsType[*sshpool.Error](err)
	switch {
	case errors.Is(err, errNoBrowser):
		return problemf("unattended", "%v", err)
	case errors.Is(err, errDismissed):
		return problemf("dismissed", "%v", err)
	case !ok:
		return problemf(string(provider.CodeOf(err)), "%v", err)
	}
	problem := problemf(string(provider.Unavailable), "%v", failure.Err)
	problem.Stage, problem.Hop, problem.Fix = failure.Stage, failure.Hop, fixForPage(failure.Fix)
	return problem
}

// fixForPage drops advice about the command line. The page then gives its own for the stage.
func fixForPage(fix string) string {
	for _, sign := range []string{" --", "`dshremote", "SSH_ASKPASS"} {
		if strings.Contains(fix, sign) {
			return ""
		}
	}
	return fix
}
