package remote

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

// jumpConn is a connection through a jump host, which it closes without waiting for an answer.
type jumpConn struct {
	net.Conn
	jump *ssh.Client
}

func (c jumpConn) Close() error { return c.jump.Close() }

// commandConn is a connection through a ProxyCommand.
type commandConn struct {
	net.Conn
	stderr bytes.Buffer // may be read after Close
	stop   func()
}

func startProxy(script string) (net.Conn, error) {
	near, far := net.Pipe()
	conn := &commandConn{Conn: near}
	command := exec.Command("/bin/sh", "-c", "exec "+script)
	command.Stdout, command.Stderr, command.WaitDelay = far, &conn.stderr, time.Second
	// Ctrl-C must not cut the connection that the restore needs.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	go func() { _, _ = io.Copy(input, far) }()
	ended := make(chan struct{})
	go func() {
		_ = command.Wait()
		far.Close()
		close(ended)
	}()
	conn.stop = sync.OnceFunc(func() {
		_ = command.Process.Kill()
		<-ended
	})
	return conn, nil
}

func (c *commandConn) Close() error {
	defer c.stop()
	return c.Conn.Close()
}
