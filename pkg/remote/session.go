package remote

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"
)

// signalNumbers turns death by a signal into the exit status that a shell would give.
var signalNumbers = map[string]int{
	"HUP": 1, "INT": 2, "QUIT": 3, "ILL": 4, "ABRT": 6, "FPE": 8, "KILL": 9,
	"USR1": 10, "SEGV": 11, "USR2": 12, "PIPE": 13, "ALRM": 14, "TERM": 15,
}

var errLost = errors.New("the connection was lost")

// session is a channel for one program. Unlike ssh.Session it need not wait a round trip before sending input.
type session struct {
	ssh.Channel
	link   *link
	closed chan struct{}
	exit   int // valid once closed; -1 if the host never told
}

// open returns a session whose link the caller must release.
// A connection that is dead, or has no session left, is replaced: nothing has run on it yet.
func (c *Client) open(ctx context.Context) (*session, error) {
	for try := 1; ; try++ {
		l, err := c.connect(ctx)
		if err != nil {
			return nil, err
		}
		s, err := l.open(ctx)
		if err == nil {
			return s, nil
		}
		if ctx.Err() == nil {
			l.retire()
		}
		l.release()
		if ctx.Err() != nil || try == tries {
			return nil, c.unreachable(ctx, fmt.Errorf("open a session: %w", err))
		}
	}
}

func (l *link) open(ctx context.Context) (*session, error) {
	s := &session{link: l, closed: make(chan struct{}), exit: -1}
	opened := make(chan error)
	go func() {
		channel, requests, err := l.OpenChannel("session", nil)
		s.Channel = channel
		select {
		case opened <- err:
		case <-ctx.Done():
			if err == nil {
				channel.Close()
			}
		}
		if err == nil {
			s.listen(requests)
		}
	}()
	select {
	case err := <-opened:
		return s, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) listen(requests <-chan *ssh.Request) {
	defer close(s.closed)
	for request := range requests {
		var status struct{ Code uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil:
			s.exit = int(status.Code)
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			s.exit = 128 + signalNumbers[signal.Name]
		}
		_ = request.Reply(false, nil)
	}
}

// exec does not wait for the reply. A host that cannot run the command closes the session.
func (s *session) exec(command string) error {
	_, err := s.SendRequest("exec", false, wireString(command))
	return err
}

// stop asks the program to end, if it has not, closes the session and releases the link.
// It does not block, even on a connection that does.
func (s *session) stop() {
	go func() {
		_, _ = s.SendRequest("signal", false, wireString("TERM"))
		s.Close()
		s.link.release()
	}()
}

func wireString(value string) []byte { return ssh.Marshal(struct{ Value string }{value}) }
