package service

import (
	"context"
	"io"
)

type originalArguments struct {
	saveArguments
	Verb string `json:"verb"`
}

// original answers with the text on the first stream.
func (s *server) original(ctx context.Context, c *call, args originalArguments) (any, error) {
	file, policy, err := s.saveTarget(c, args.saveArguments)
	if err != nil {
		return nil, err
	}
	original, err := s.client.FS.ReadOriginal(ctx, file, args.Verb, args.Guard.IfVersion, policy)
	_, _ = io.WriteString(c.frames.stream(firstStream, false), original.Text)
	return original, err
}

func (s *server) delete(ctx context.Context, c *call, args saveArguments) (any, error) {
	file, policy, err := s.saveTarget(c, args)
	if err != nil {
		return nil, err
	}
	before, err := s.client.FS.Delete(ctx, file, args.Guard.IfVersion, policy, args.BeforeLimit)
	if before != nil {
		_, _ = io.WriteString(c.frames.stream(firstStream, false), *before)
	}
	return saved{HasBefore: before != nil}, err
}
