package shell

import "github.com/dshremote/dshremote/provider/transport"

// On returns an opener for another connection to the same account, which knows its rc files already.
func (o *Opener) On(conn transport.Conn) *Opener {
	other := &Opener{Conn: conn}
	other.typed.Store(o.typed.Load())
	return other
}
