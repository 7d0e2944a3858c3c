package service

import (
	"context"

	"github.com/dshremote/dshremote/provider"
)

type completeArguments struct {
	provider.CompleteOptions
	Query string `json:"query"`
}

func (s *server) complete(ctx context.Context, c *call, args completeArguments) (any, error) {
	root, err := s.placeOf(c)
	if err != nil {
		return nil, err
	}
	return s.client.FS.Complete(ctx, root, args.Query, args.CompleteOptions)
}
