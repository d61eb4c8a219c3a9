package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

// maxJumps ends a ProxyJump that leads back to itself.
const maxJumps = 8

// errDropped is worth another try: a busy sshd drops connections at random (MaxStartups).
var errDropped = errors.New("the host dropped the connection before the login")

// login is one attempt to connect.
type login struct {
	*endpoint
	timeout  time.Duration
	deadline *time.Timer
	offered  []string // what was tried, for the error
	notes    []string // what could not be tried
	keySeen  bool
	password *credential // set once it was sent
}

func dial(ctx context.Context, config Config, timeout time.Duration) (*ssh.Client, error) {
	return dialVia(ctx, config, timeout, "", 0)
}

// dialVia connects through the given jump hosts or, with none, as ssh_config says.
func dialVia(ctx context.Context, config Config, timeout time.Duration, jumps string, depth int) (*ssh.Client, error) {
	if depth > maxJumps {
		return nil, fmt.Errorf("ProxyJump leads through more than %d hosts", maxJumps)
	}
	e, err := resolve(ctx, config)
	if err != nil {
		return nil, err
	}
	if jumps == "" {
		jumps = e.expand(e.settings.get("proxyjump"))
	}
	l := &login{endpoint: e, timeout: timeout}
	var jump *ssh.Client
	if jumps != "" {
		comma := strings.LastIndex(jumps, ",")
		// The password is the destination's, so a jump host never sees it.
		last := Config{
			SSH: strings.TrimSpace(jumps[comma+1:]), SSHConfig: config.SSHConfig, KnownHosts: config.KnownHosts,
			IdentityFile: config.IdentityFile, PassphraseFile: config.PassphraseFile,
		}
		if jump, err = dialVia(ctx, last, timeout, jumps[:max(comma, 0)], depth+1); err != nil {
			return nil, fmt.Errorf("jump host %s: %w", last.SSH, err)
		}
	}
	client, err := l.run(ctx, jump)
	if err != nil {
		if jump != nil {
			jump.Close()
		}
		if ignored := e.settings.ignored(); len(ignored) > 0 {
			err = fmt.Errorf("%w; cimut does not support %s in ssh_config", err, strings.Join(ignored, ", "))
		}
	}
	return client, err
}

func (l *login) run(parent context.Context, jump *ssh.Client) (*ssh.Client, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	l.deadline = time.AfterFunc(l.timeout, func() { cancel(fmt.Errorf("no login at %s within %s", l.hostPort(), l.timeout)) })
	defer l.deadline.Stop()

	settings := &ssh.ClientConfig{User: l.user}
	var err error
	if settings.HostKeyCallback, settings.HostKeyAlgorithms, err = l.hostKeyCheck(ctx); err != nil {
		return nil, err
	}
	if settings.Auth, err = l.authMethods(ctx); err != nil {
		return nil, err
	}
	conn, err := l.transport(ctx, jump)
	if err != nil {
		return nil, l.explain(ctx, err)
	}
	detach := context.AfterFunc(ctx, func() { conn.Close() })
	secured, channels, requests, err := ssh.NewClientConn(conn, l.hostPort(), settings)
	if !detach() || err != nil {
		conn.Close()
		if proxy, ok := conn.(*commandConn); ok {
			err = fmt.Errorf("%w; ProxyCommand said: %s", err, excerpt(proxy.stderr.Bytes()))
		}
		return nil, l.explain(ctx, err)
	}
	return ssh.NewClient(secured, channels, requests), nil
}

func (l *login) transport(ctx context.Context, jump *ssh.Client) (net.Conn, error) {
	if jump != nil {
		conn, err := jump.DialContext(ctx, "tcp", l.hostPort())
		return jumpConn{conn, jump}, err
	}
	if command := l.settings.get("proxycommand"); command != "" {
		return startProxy(l.expand(command))
	}
	network := "tcp" + map[string]string{"inet": "4", "inet6": "6"}[l.settings.get("addressfamily")]
	return new(net.Dialer).DialContext(ctx, network, l.hostPort())
}

func (l *login) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		if l.password == nil {
			return fmt.Errorf("%w: %w", errDropped, err)
		}
	case l.keySeen:
		if l.password != nil {
			l.password.forget()
		}
		if len(l.offered) > 0 {
			l.notes = append([]string{"tried " + strings.Join(l.offered, ", ")}, l.notes...)
		}
		return fmt.Errorf("the login as %s was refused (%s): %w", l.user, strings.Join(l.notes, "; "), err)
	}
	return err
}

// unhurried stops the login's clock while a person may be typing.
func (l *login) unhurried() (resume func()) {
	l.deadline.Stop()
	return func() { l.deadline.Reset(l.timeout) }
}
