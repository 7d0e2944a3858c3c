package service

import (
	"context"
	"encoding/json"
)

// pageCall wraps what a browser sent, so that it can set no field of a call's header.
type pageCall struct {
	Endpoint string          `json:"endpoint"`
	Payload  json.RawMessage `json:"payload"`
}

func (s *server) answerPage(ctx context.Context, _ *call, page pageCall) (any, error) {
	return s.pages.Call(ctx, page.Endpoint, page.Payload), nil
}
