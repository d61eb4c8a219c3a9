package remote

import (
	"context"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

// link is one SSH connection. Once retired it takes no new users, and closes when the last has left.
type link struct {
	*ssh.Client

	mu      sync.Mutex
	users   int
	retired bool
}

// newLink watches the connection until it or life ends. The caller is its first user.
func newLink(life context.Context, client *ssh.Client, t timing) *link {
	l := &link{Client: client, users: 1}
	alive, lost := context.WithCancel(life)
	context.AfterFunc(alive, func() {
		l.retire()
		l.Close()
	})
	go func() {
		_ = l.Wait()
		lost()
	}()
	go l.keepAlive(alive, lost, t)
	return l
}

// keepAlive notices a dead peer or a stuck sshd, which TCP would take minutes to do, or never.
func (l *link) keepAlive(alive context.Context, lost func(), t timing) {
	for {
		select {
		case <-alive.Done():
			return
		case <-time.After(t.keepalive):
		}
		missed := time.AfterFunc(t.reply, lost)
		if err := l.ping(); err != nil {
			lost()
		}
		missed.Stop()
	}
}

func (l *link) ping() error {
	_, _, err := l.SendRequest("keepalive@openssh.com", true, nil)
	return err
}

func (l *link) use() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.retired {
		l.users++
	}
	return !l.retired
}

func (l *link) release() { l.update(func() { l.users-- }) }

func (l *link) retire() { l.update(func() { l.retired = true }) }

func (l *link) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	if l.retired && l.users == 0 {
		l.Close()
	}
}
