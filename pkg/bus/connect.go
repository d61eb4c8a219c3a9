// Package bus is where the services meet: events, runs, leases and samples on NATS JetStream.
package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/pflag"

	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

// DefaultFailover is how long a silent process keeps its work, unless set otherwise.
const DefaultFailover = 15 * time.Second

// Options says how to reach NATS. NATS_USER with NATS_PASSWORD, or NATS_TOKEN, come from the environment.
type Options struct {
	URL                  string
	Creds, CA, Cert, Key string
	// Replicas and Failover apply when the streams are first made. Unset Replicas means 3 on a cluster, else 1.
	Replicas int
	Failover time.Duration
	// Extra options lead to the embedded server, and DataDir is how errors name it.
	Extra   []nats.Option
	DataDir string
	// Log is where retries are reported. Unset means nowhere.
	Log *slog.Logger
}

// Flags binds the options to command-line flags.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&o.URL, "nats", "", "`URL` of an outside NATS, or several with commas (NATS_URL)")
	flags.StringVar(&o.Creds, "nats-creds", "", "NATS credentials `file`")
	flags.StringVar(&o.CA, "nats-ca", "", "`file` of the CA that signed the NATS server's certificate")
	flags.StringVar(&o.Cert, "nats-cert", "", "client certificate `file` for NATS")
	flags.StringVar(&o.Key, "nats-key", "", "client key `file` for NATS")
	flags.IntVar(&o.Replicas, "nats-replicas", 0, "copies of each new stream (default 3 on a cluster, else 1)")
	flags.DurationVar(&o.Failover, "failover", DefaultFailover, "how long a silent process keeps its work; set when the streams are first made")
}

// Outside returns the URL of an outside NATS, or "" if none was given.
func (o *Options) Outside() string { return cmp.Or(o.URL, os.Getenv("NATS_URL")) }

// Bus is one connection. It is safe for concurrent use, and reconnects for ever.
type Bus struct {
	conn *nats.Conn
	js   jetstream.JetStream
	log  *slog.Logger
	storage
	// plans is by run. A plan never changes.
	plans *lru.Cache[string, *plan.Plan]
	// only limits Answer and Lead to one run. Unset means all runs.
	only string
}

// Connect reaches NATS before ctx ends, and makes the streams that are missing.
func Connect(ctx context.Context, o Options) (*Bus, error) {
	address := cmp.Or(o.Outside(), nats.DefaultURL)
	conn, err := nats.Connect(address, o.clientOptions(address)...)
	if err != nil {
		return nil, o.failure(address, err)
	}
	b := &Bus{conn: conn, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler))}
	b.plans, _ = lru.New[string, *plan.Plan](cachedPlans) // the size is valid
	if b.js, err = jetstream.New(conn); err == nil {
		err = b.retry(ctx, func(ctx context.Context) error { return b.provision(ctx, o) })
	}
	if err != nil {
		conn.Close()
		return nil, o.failure(address, err)
	}
	return b, nil
}

func (o *Options) failure(address string, err error) error {
	switch {
	case o.DataDir == "":
		return fmt.Errorf("NATS at %s: %w", secret.Mask(address), err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the store in %s: %w\nanother cimut process may hold it and not answer: if one is suspended, continue or end it", o.DataDir, err)
	}
	return fmt.Errorf("the store in %s: %w", o.DataDir, err)
}

func (o *Options) clientOptions(address string) []nats.Option {
	options := []nats.Option{
		nats.Name("cimut"), nats.MaxReconnects(-1), nats.RetryOnFailedConnect(true),
		nats.ReconnectWait(100 * time.Millisecond), nats.PingInterval(10 * time.Second),
		// A request made while disconnected fails at once, and is not sent long after it was given up.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	for server := range strings.SplitSeq(address, ",") {
		if parsed, err := url.Parse(server); err == nil {
			if password, set := parsed.User.Password(); set {
				secret.Register(password)
			}
		}
	}
	if password := os.Getenv("NATS_PASSWORD"); password != "" && o.Extra == nil {
		secret.Register(password)
		options = append(options, nats.UserInfo(os.Getenv("NATS_USER"), password))
	}
	if token := os.Getenv("NATS_TOKEN"); token != "" && o.Extra == nil {
		secret.Register(token)
		options = append(options, nats.Token(token))
	}
	if o.Creds != "" {
		options = append(options, nats.UserCredentials(o.Creds))
	}
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	if o.Cert != "" {
		options = append(options, nats.ClientCert(o.Cert, o.Key))
	}
	return append(options, o.Extra...)
}

// For returns a view of the bus whose services work on one run only.
func (b *Bus) For(run string) *Bus {
	view := *b
	view.only = run
	return &view
}

// Connected reports whether NATS can be reached now.
func (b *Bus) Connected() bool { return b.conn.IsConnected() }

// JetStream gives access to the streams, for a service that keeps a durable consumer of its own.
func (b *Bus) JetStream() jetstream.JetStream { return b.js }

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }
