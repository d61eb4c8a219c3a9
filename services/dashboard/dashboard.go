// Package dashboard shows campaigns in a browser: live from the bus, or as one HTML file. It only reads.
package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"cimut/pkg/daemon"
)

// DefaultAddress is where the dashboard listens unless told otherwise.
const DefaultAddress = "127.0.0.1:8470"

// Options says who can reach the dashboard.
type Options struct {
	// Listen is host:port. Unset means DefaultAddress, or a free port on loopback if that is taken.
	Listen string
	// Hosts lists the names that browsers may use, besides localhost and addresses.
	Hosts []string
}

// Flags binds the options to command-line flags.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", "", "the dashboard's `address` (default "+DefaultAddress+", or a free port if that is taken)")
	flags.StringSliceVar(&o.Hosts, "allow-host", nil, "host `names` by which browsers reach the dashboard, besides localhost and addresses")
}

// Server is a running dashboard.
type Server struct {
	// URL opens it from this machine.
	URL string
	// Stop returns once it has stopped.
	Stop func()
}

// Start listens and serves.
func Start(env daemon.Env, o Options) (*Server, error) {
	listener, err := o.listen()
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		env.Log.Warn("the dashboard has no login: whoever reaches it can read source lines and logs", "address", address.String())
	}
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	ctx, cancel := context.WithCancel(context.Background())
	runs := newCache(env.Bus)
	server := &http.Server{
		Handler:           guard(append([]string{hostOf(o.Listen)}, o.Hosts...), runs.routes()),
		ReadHeaderTimeout: 5 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			env.Log.Error("the dashboard stopped", "error", err)
		}
	})
	running.Go(func() { runs.preload(ctx) })
	return &Server{URL: "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/", Stop: func() {
		cancel()
		_ = server.Close() // nothing is lost with a reader's connection
		running.Wait()
	}}, nil
}

// listen takes an address without a host for loopback, so that the dashboard is never opened to others by a slip.
func (o Options) listen() (net.Listener, error) {
	host, port, err := net.SplitHostPort(cmp.Or(o.Listen, DefaultAddress))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if o.Listen == "" && errors.Is(err, syscall.EADDRINUSE) {
		return net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	return listener, err
}

// preload reads the latest run before anybody asks for it. A failure shows when they do.
func (c *cache) preload(ctx context.Context) {
	if run, err := c.bus.Find(ctx, ""); err == nil {
		_, _ = c.latest(ctx, run.ID)
	}
}

// Run serves until ctx ends.
func Run(ctx context.Context, env daemon.Env, o Options) error {
	server, err := Start(env, o)
	if err != nil {
		return err
	}
	defer server.Stop()
	env.Log.Info("listening", "url", server.URL)
	<-ctx.Done()
	return nil
}
