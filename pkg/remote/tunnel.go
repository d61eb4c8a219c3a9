package remote

import (
	"io"
	"net"
)

// newTunnel gives a forwarded connection the deadlines that SSH channels lack, and calls done when it has closed.
func newTunnel(forwarded net.Conn, done func()) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, forwarded)
		far.Close()
	}()
	go func() {
		_, _ = io.Copy(forwarded, far)
		forwarded.Close()
		done()
	}()
	return near
}
