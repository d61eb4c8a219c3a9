// Package daemon runs a service as a process of its own: flags, structured logs, a health endpoint and a clean shutdown.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"cimut/pkg/bus"
	"cimut/pkg/remote"
)

// Env is what every service works with, embedded or alone.
type Env struct {
	Bus  *bus.Bus
	Pool *remote.Pool
	Log  *slog.Logger
	// AllowCommands is leave to run a campaign's local commands on this machine.
	AllowCommands bool
}

// Service works until ctx ends, and returns once it has cleaned up.
type Service func(ctx context.Context, env Env) error

// Main is the whole of a service's main function. Name is the service's, as in "injector"; flags may be nil.
func Main(name string, flags func(*pflag.FlagSet), service Service) {
	var options bus.Options
	set := pflag.NewFlagSet("cimut-"+name, pflag.ExitOnError)
	options.Flags(set)
	health := set.String("health", "", HealthHelp)
	allow := set.Bool("allow-commands", false, "run campaigns' local commands (command steps, hooks, reset) on this machine")
	version := set.Bool("version", false, "print the version")
	if flags != nil {
		flags(set)
	}
	_ = set.Parse(os.Args[1:]) // exits on error
	if *version {
		fmt.Println(set.Name(), Version())
		return
	}
	if options.Outside() == "" || set.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "usage: %s --nats URL [flags]\n%s", set.Name(), set.FlagUsages())
		os.Exit(2)
	}
	options.Log = slog.New(slog.NewJSONHandler(os.Stderr, LogOptions(slog.LevelInfo))).With("service", name)
	if err := serve(options, *health, Env{Log: options.Log, AllowCommands: *allow}, service); err != nil {
		options.Log.Error("failed", "error", err)
		os.Exit(1)
	}
}

func serve(options bus.Options, health string, env Env, service Service) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	connecting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if env.Bus, err = bus.Connect(connecting, options); err != nil {
		return err
	}
	defer env.Bus.Close()
	env.Pool = &remote.Pool{}
	defer env.Pool.Close()
	stopHealth, err := ServeHealth(health, env.Bus)
	if err != nil {
		return err
	}
	defer stopHealth()
	env.Log.Info("started", "version", Version())
	if err := service(ctx, env); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	env.Log.Info("stopped")
	return nil
}
