package service

import "context"

// watch sends one frame once it is watching, and then one for each change, until the call is dropped.
func (s *server) watch(ctx context.Context, c *call, args targetArguments) (any, error) {
	target, err := c.targetOf(args.Target)
	if err != nil {
		return nil, err
	}
	watcher, err := s.client.FS.Watch(ctx, target)
	if err != nil {
		return nil, err
	}
	defer watcher.Close()
	for events := c.frames.stream(firstStream, true); err == nil; {
		if _, err = events.Write([]byte{0}); err == nil {
			err = watcher.Next(ctx)
		}
	}
	return nil, err
}
