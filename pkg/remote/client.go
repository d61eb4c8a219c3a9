package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/semaphore"
)

// ErrUnreachable means that the connection was lost or not made, or that the login or the host key was refused.
// Whether a command ran is unknown.
var ErrUnreachable = errors.New("cannot reach")

// With one SFTP session and one stream, these fill the 10 sessions that sshd allows by default.
const (
	ordinaryChannels = 6
	urgentChannels   = 2
)

// tries bounds the repeats of a step that is known to have done nothing on the host.
const tries = 10

// timing holds the deadlines of a connection.
type timing struct{ login, keepalive, reply time.Duration }

// Client reaches one host. It connects when first used and again after a loss, and is safe for concurrent use.
type Client struct {
	config           Config
	timing           timing
	life             context.Context
	end              context.CancelFunc
	ordinary, urgent *semaphore.Weighted
	sudoIsFree       atomic.Bool

	dialing  *semaphore.Weighted // guards the three fields below
	link     *link
	pace     *backoff.ExponentialBackOff
	nextDial time.Time

	opening *semaphore.Weighted // guards files
	files   *fileSession
}

// New returns a client without connecting.
func New(config Config) *Client {
	life, end := context.WithCancel(context.Background())
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 50*time.Millisecond, time.Second
	return &Client{
		config: config, life: life, end: end, pace: pace,
		timing:   timing{login: 20 * time.Second, keepalive: 5 * time.Second, reply: 20 * time.Second},
		ordinary: semaphore.NewWeighted(ordinaryChannels), urgent: semaphore.NewWeighted(urgentChannels),
		dialing: semaphore.NewWeighted(1), opening: semaphore.NewWeighted(1),
	}
}

// Config returns what the client was made with.
func (c *Client) Config() Config { return c.config }

// Close ends the connection and whatever uses it. Later calls fail.
func (c *Client) Close() error {
	c.end()
	return nil
}

// DialContext opens a TCP connection as seen from the host.
func (c *Client) DialContext(ctx context.Context, network, addr string) (net.Conn, error) {
	for try := 1; ; try++ {
		l, err := c.connect(ctx)
		if err != nil {
			return nil, err
		}
		conn, err := l.DialContext(ctx, network, addr)
		if err == nil {
			return newTunnel(conn, func() error {
				if err := l.ping(); err != nil {
					return c.unreachable(context.Background(), err)
				}
				return nil
			}, l.release), nil
		}
		l.release()
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused || ctx.Err() != nil {
			return nil, fmt.Errorf("connect to %s from %s: %w", addr, c.config.SSH, err)
		}
		l.retire()
		if try == tries {
			return nil, c.unreachable(ctx, err)
		}
	}
}

// connect returns the current connection, which the caller must release.
func (c *Client) connect(ctx context.Context) (*link, error) {
	if err := c.dialing.Acquire(ctx, 1); err != nil {
		return nil, c.unreachable(ctx, err)
	}
	defer c.dialing.Release(1)
	if c.life.Err() != nil {
		return nil, c.unreachable(ctx, net.ErrClosed)
	}
	if c.link != nil && c.link.use() {
		return c.link, nil
	}
	dialCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	for try := 1; ; try++ {
		select {
		case <-time.After(time.Until(c.nextDial)):
		case <-dialCtx.Done():
			return nil, c.unreachable(ctx, net.ErrClosed)
		}
		client, err := dial(dialCtx, c.config, c.timing.login)
		if err == nil {
			c.pace.Reset()
			c.link = newLink(c.life, client, c.timing)
			return c.link, nil
		}
		c.nextDial = time.Now().Add(c.pace.NextBackOff())
		if try == tries || !errors.Is(err, errDropped) {
			return nil, c.unreachable(ctx, err)
		}
	}
}

// passwordInAddress matches in user:password@host, which is refused.
var passwordInAddress = regexp.MustCompile(`:[^/].*@`)

// unreachable blames the host for err, unless the caller gave up first.
func (c *Client) unreachable(ctx context.Context, err error) error {
	host := passwordInAddress.ReplaceAllString(c.config.SSH, "@")
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", host, ctx.Err())
	}
	return fmt.Errorf("%w %s: %w", ErrUnreachable, host, err)
}
