package remote

import (
	"errors"
	"io"
	"net"
)

// tunnel is a forwarded connection with the deadlines that SSH channels lack.
type tunnel struct {
	net.Conn
	// lost returns an error if the SSH connection is gone.
	lost func() error
}

// newTunnel calls done when the connection has closed.
func newTunnel(forwarded net.Conn, lost func() error, done func()) net.Conn {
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
	return tunnel{near, lost}
}

// Read tells a lost SSH connection from a peer that hung up. A channel reports both as the end of the data.
func (t tunnel) Read(buffer []byte) (int, error) {
	count, err := t.Conn.Read(buffer)
	if errors.Is(err, io.EOF) {
		if lost := t.lost(); lost != nil {
			return count, lost
		}
	}
	return count, err
}
