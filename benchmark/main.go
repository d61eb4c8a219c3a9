// Command benchmark compares cimut with the paper's procedure and with Rally, side by side on the lab.
// docs/figures.md gives the method. Run it from the repository's root, on a machine that does nothing else.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"cimut/benchmark/internal/lab"
)

type bench struct {
	*lab.Lab
	seed           uint64
	sample, faults int
	paths, files   []string
	labs           []string
	narrow         int
	// dirty says that the paper's procedure has run, which leaves faults in memory and servers behind.
	dirty bool
}

var comparisons = map[string]func(*bench, context.Context) error{
	"paper": (*bench).paperFaults, "generated": (*bench).generatedFaults, "files": (*bench).wholeFiles,
	"verdicts": (*bench).verdicts, "guards": (*bench).guards, "rally": (*bench).rally,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	b := &bench{}
	pflag.Uint64Var(&b.seed, "seed", 1, "draws the faults")
	pflag.IntVar(&b.sample, "sample", 5, "how many of each comparison's faults the paper's procedure runs")
	pflag.IntVar(&b.faults, "faults", 100, "how many generated faults cimut runs")
	pflag.StringSliceVar(&b.paths, "paths", []string{"nova/compute", "nova/conductor", "nova/scheduler", "nova/virt/libvirt"}, "where faults are generated")
	pflag.StringSliceVar(&b.files, "files", []string{
		"nova/scheduler/filters/image_props_filter.py", "nova/scheduler/filters/compute_filter.py", "nova/virt/libvirt/designer.py",
	}, "the files whose every fault runs")
	pflag.IntVar(&b.narrow, "narrow", 0, "verdicts takes the faults whose file at most `N` services load, and watches only those; 0 takes any, and watches all")
	pflag.StringSliceVar(&b.labs, "labs", nil, "the values of LAB_ID over which verdicts spreads its real edits; their labs are booted")
	dir := pflag.String("dir", "", "keeps the campaigns and their evidence, and spares running them again; a new temporary directory by default")
	pflag.Parse()
	names := pflag.Args()
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return comparisons[name] == nil }) {
		return fmt.Errorf("name one or more of: %s", strings.Join(slices.Sorted(maps.Keys(comparisons)), ", "))
	}
	if b.sample < 1 || b.faults < 1 || b.narrow < 0 {
		return errors.New("--sample and --faults must be at least 1, and --narrow at least 0")
	}
	if *dir == "" {
		if *dir, err = os.MkdirTemp("", "cimut-benchmark"); err != nil {
			return err
		}
	}
	if b.Lab, err = lab.Open(ctx, *dir); err != nil {
		return err
	}
	fmt.Printf("Seed %d. The evidence is in %s.\n\n| work | cimut | against | result |\n|---|---|---|---|\n", b.seed, *dir)
	for _, name := range names {
		err := comparisons[name](b, ctx)
		if b.dirty {
			err, b.dirty = errors.Join(err, b.Reset(ctx)), false
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func row(work, cimut, against, result string) {
	fmt.Printf("| %s | %s | %s | %s |\n", work, cimut, against, result)
}
