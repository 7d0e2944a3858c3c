package shell

import (
	"context"
	_ "embed"
	"io"
	"strconv"
)

//go:embed load.sh
var loadSource string

var loader = Common + Library(loadSource)

// OpenWith starts a shell that knows Common and library. That must be ASCII,
// because some shells count characters where we count bytes.
func (o *Opener) OpenWith(ctx context.Context, library string) (*Shell, error) {
	s, err := o.Open(ctx, loader+Command("load", strconv.Itoa(len(library))))
	if err == nil {
		// A shell that is gone already shows in its output.
		_, _ = io.WriteString(s.Stdin(), library)
	}
	return s, err
}
