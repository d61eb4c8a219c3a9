package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/runner"
	"cimut/pkg/bus"
	"cimut/pkg/daemon"
	"cimut/pkg/remote"
	"cimut/pkg/store"
	"cimut/services/collector"
	"cimut/services/workload"
)

const connectTimeout = 30 * time.Second

// globals holds the flags that every command takes.
type globals struct {
	dataDirFlag string
	nats        bus.Options
	verbose     bool
	collector   collector.Options
	workload    workload.Options
}

func (g *globals) flags(flags *pflag.FlagSet) {
	flags.StringVar(&g.dataDirFlag, "data-dir", "", "`directory` where results are kept (CIMUT_DATA_DIR; default ~/.local/share/cimut)")
	flags.BoolVarP(&g.verbose, "verbose", "v", false, "log what the services do")
	g.nats.Flags(flags)
	g.collector.Flags(flags)
}

func (g *globals) dataDir() (string, error) {
	if dir := cmp.Or(g.dataDirFlag, os.Getenv("CIMUT_DATA_DIR")); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "cimut"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", exit.With(exit.Usage, fmt.Errorf("%w; give --data-dir", err))
	}
	return filepath.Join(home, ".local", "share", "cimut"), nil
}

func (g *globals) logger() *slog.Logger {
	level := slog.LevelWarn
	if g.verbose {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(os.Stderr, daemon.LogOptions(level)))
}

// openBus reaches the outside NATS if one is given, and else the data directory's. The caller calls closeBus.
func (g *globals) openBus(ctx context.Context) (b *bus.Bus, closeBus func(), err error) {
	options := g.nats
	options.Log = g.logger()
	closeStore := func() {}
	if options.Outside() == "" {
		dir, err := g.dataDir()
		if err != nil {
			return nil, nil, err
		}
		embedded, err := store.Open(dir)
		if err != nil {
			return nil, nil, err
		}
		options.DataDir = dir
		options.Extra, closeStore = embedded.Options(), func() { _ = embedded.Close() }
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if b, err = bus.Connect(ctx, options); err != nil {
		closeStore()
		return nil, nil, err
	}
	return b, func() { b.Close(); closeStore() }, nil
}

// withRunner opens the bus for a command that starts or stops runs.
func (g *globals) withRunner(cmd *cobra.Command, use func(*runner.Runner) error) error {
	b, closeBus, err := g.openBus(cmd.Context())
	if err != nil {
		return err
	}
	defer closeBus()
	var pool remote.Pool
	defer pool.Close()
	return use(&runner.Runner{
		Bus: b, Pool: &pool, Log: g.logger(), AllowCommands: true,
		Collector: g.collector, Workload: g.workload, Services: runner.AllServices, Progress: cmd.ErrOrStderr(),
	})
}

// withRun is withRunner for a command that takes the name of a campaign.
func (g *globals) withRun(use func(*cobra.Command, *runner.Runner, bus.Status) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return g.withRunner(cmd, func(r *runner.Runner) error {
			run, err := findRun(cmd.Context(), r.Bus, args)
			if err != nil {
				return err
			}
			status, err := r.Bus.Status(cmd.Context(), run)
			if err != nil {
				return err
			}
			return use(cmd, r, status)
		})
	}
}

// findRun returns the run that an optional NAME argument means.
func findRun(ctx context.Context, b *bus.Bus, args []string) (bus.Run, error) {
	name := ""
	if len(args) > 0 {
		// As from an unset variable, which must not pick the latest campaign to cancel or delete.
		if name = args[0]; name == "" {
			return bus.Run{}, exit.With(exit.Usage, errors.New("the campaign's name is empty"))
		}
	}
	run, err := b.Find(ctx, name)
	if errors.Is(err, bus.ErrNoRun) {
		err = exit.With(exit.Usage, err)
	}
	return run, err
}
