package service

import (
	"context"
	"encoding/json"

	"github.com/dshremote/dshremote/provider"
)

// pageCall wraps what a browser sent, so that it can set no field of a call's header.
type pageCall struct {
	Endpoint string          `json:"endpoint"`
	Payload  json.RawMessage `json:"payload"`
}

func (s *server) answerPage(ctx context.Context, _ *call, page pageCall) (any, error) {
	// A page shows that a machine is offline, and offers to try again.
	return s.pages.Call(provider.WithoutWaiting(ctx), page.Endpoint, page.Payload), nil
}
