package transport

import "context"

// Terminals is what a Conn also implements if its far end allocates terminals.
// On any other, the providers make one on the machine, which takes perl there.
type Terminals interface {
	// StartOnTerminal is Start, with the line as the leader of a session on a new
	// pseudo-terminal, if the machine grants one. Closing the channel hangs that up.
	StartOnTerminal(ctx context.Context, line string) (Channel, error)
}
