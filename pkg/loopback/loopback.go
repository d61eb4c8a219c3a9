// Package loopback is an SSH and SFTP server on 127.0.0.1 that runs commands as the current user.
// It admits only a key that it makes itself. The demo and the tests use it in place of sshd.
package loopback

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"cimut/pkg/loopback/keyfile"
	"cimut/pkg/remote"
)

// Server is a running server.
type Server struct {
	config   remote.Config
	home     string
	listener net.Listener
	served   chan struct{}

	mu       sync.Mutex
	conns    map[net.Conn]struct{}
	closed   bool
	commands sync.WaitGroup
}

// Start listens on a free port. The keys go under dir, and so does the home directory that commands get.
func Start(dir string) (*Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{home: filepath.Join(dir, "home"), conns: map[net.Conn]struct{}{}, served: make(chan struct{})}
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return nil, err
	}
	s.config = remote.Config{IdentityFile: filepath.Join(dir, "id_ed25519"), KnownHosts: filepath.Join(dir, "known_hosts"), SSHConfig: os.DevNull}
	userKey, userErr := keyfile.Create(s.config.IdentityFile)
	hostKey, hostErr := keyfile.Create(filepath.Join(dir, "host_key"))
	if err := errors.Join(userErr, hostErr); err != nil {
		return nil, err
	}
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("start the loopback SSH server: %w", err)
	}
	address := s.listener.Addr().String()
	s.config.SSH = "cimut@" + address
	if err := os.WriteFile(s.config.KnownHosts, []byte(knownhosts.Line([]string{address}, hostKey.PublicKey())+"\n"), 0o600); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	server := &ssh.Server{
		HostSigners:                 []ssh.Signer{hostKey},
		PublicKeyHandler:            func(_ ssh.Context, key ssh.PublicKey) bool { return ssh.KeysEqual(key, userKey.PublicKey()) },
		ConnCallback:                s.track,
		LocalPortForwardingCallback: func(ssh.Context, string, uint32) bool { return true },
		ChannelHandlers:             map[string]ssh.ChannelHandler{"session": s.session, "direct-tcpip": ssh.DirectTCPIPHandler},
	}
	go func() {
		defer close(s.served)
		_ = server.Serve(s.listener) // ends with the listener
	}()
	return s, nil
}

// Config says how to log in.
func (s *Server) Config() remote.Config { return s.config }

// Cut drops every connection. New ones are still accepted.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.conns {
		conn.Close()
	}
}

// Close stops the server and waits for the commands that it ends. Daemons that they started stay.
func (s *Server) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.listener.Close()
	<-s.served
	s.Cut()
	s.commands.Wait()
	return nil
}

func (s *Server) track(ctx ssh.Context, conn net.Conn) net.Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.conns[conn] = struct{}{}
	go func() {
		<-ctx.Done()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, conn)
	}()
	return conn
}
