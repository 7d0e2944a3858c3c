package transport

import "context"

// Brancher is a Conn whose channels share one queue, and which can open another link for bulk.
type Brancher interface {
	// Branch asks no person. The link ends with its last channel after release.
	Branch(ctx context.Context) (branch Conn, release func(), err error)
}
