// Package scan generates faults from source files.
package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"cimut/cmd/cimut/internal/python"
	"cimut/cmd/cimut/internal/scan/operator"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
)

const (
	allOperators = "all"
	// parallelReads hides the round trips to a remote host.
	parallelReads = 16
)

// Scanner holds a scan's settings, ready for use.
type Scanner struct {
	settings campaign.Scan
	builtin  map[string]bool
	patterns []*pattern
}

// Result is what a scan found.
type Result struct {
	Faults []fault.Fault
	campaign.ScanSummary
	// Files counts the files that were scanned.
	Files int
	// Notes names the other files, each with the cause, and the patterns that gave nothing.
	Notes []string
}

// New checks the settings' operators and compiles their patterns.
func New(settings campaign.Scan) (*Scanner, error) {
	s := &Scanner{settings: settings, builtin: map[string]bool{}}
	chosen := func(name string, byDefault bool) bool {
		return slices.Contains(settings.Operators, name) || slices.Contains(settings.Operators, allOperators) || len(settings.Operators) == 0 && byDefault
	}
	known := append(OperatorNames(), allOperators)
	for _, name := range OperatorNames() {
		if chosen(name, len(settings.Patterns) == 0) {
			s.builtin[name] = true
		}
	}
	for _, written := range settings.Patterns {
		compiled, err := compilePattern(written)
		if slices.Contains(known, written.Name) {
			err = errors.New("a built-in operator has this name")
		}
		if err != nil {
			return nil, fmt.Errorf("pattern %s: %w", written.Name, err)
		}
		if known = append(known, written.Name); chosen(written.Name, true) {
			s.patterns = append(s.patterns, compiled)
		}
	}
	for _, name := range settings.Operators {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown operator %q%s", name, campaign.Suggest(name, known))
		}
	}
	for _, glob := range settings.Functions {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("the function %q is not a glob pattern", glob)
		}
	}
	return s, nil
}

// OperatorNames lists the built-in operators.
func OperatorNames() (names []string) {
	for _, builtin := range operator.Builtin {
		names = append(names, builtin.Name)
	}
	return names
}

// Scan returns the faults of these files, in their order, or a sample of them.
func (s *Scanner) Scan(ctx context.Context, sources []Source) (*Result, error) {
	found, skipped := make([][]fault.Fault, len(sources)), make([]error, len(sources))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(parallelReads, cap(cores)))
	for i, source := range sources {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			content, err := source.Read(ctx)
			if skipped[i] = err; isUnreadable(err) {
				return nil
			} else if err != nil {
				return fmt.Errorf("read %s: %w", source.Name, err)
			}
			cores <- struct{}{}
			defer func() { <-cores }()
			found[i], skipped[i] = s.scanFile(source.Name, content)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := &Result{Faults: slices.Concat(found...)}
	for i, err := range skipped {
		if err != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("skipped %s: %v", sources[i].Name, err))
		}
	}
	result.Files, result.Population = len(sources)-len(result.Notes), len(result.Faults)
	for _, p := range s.patterns {
		if !slices.ContainsFunc(result.Faults, func(f fault.Fault) bool { return f.Operator == p.Name }) {
			result.Notes = append(result.Notes, fmt.Sprintf("the pattern %s gives no fault: it matches nothing, or its replacement does not parse", p.Name))
		}
	}
	result.sample(s.settings)
	return result, nil
}

func (s *Scanner) scanFile(name string, content []byte) ([]fault.Fault, error) {
	var tree *python.Tree
	var mutants []operator.Mutant
	patterns := slices.DeleteFunc(slices.Clone(s.patterns), func(p *pattern) bool { return !p.covers(name, content) })
	switch {
	case bytes.IndexByte(content, 0) >= 0:
		return nil, errors.New("it is not text")
	case python.IsSource(name, content):
		var err error
		if tree, err = parse(content); err != nil {
			return nil, err
		}
		if len(s.builtin) > 0 {
			mutants = slices.DeleteFunc(operator.Mutants(tree), func(m operator.Mutant) bool { return !s.builtin[m.Operator] })
		}
	case len(patterns) == 0:
		return nil, errors.New("it is not Python, and no pattern's files include it")
	}
	index := fault.Index(content)
	for _, p := range patterns {
		mutants = append(mutants, p.mutants(content, index, tree)...)
	}
	if len(patterns) > 0 {
		slices.SortStableFunc(mutants, func(a, b operator.Mutant) int { return a.Start - b.Start })
	}
	faults := describe(name, content, index, mutants)
	return slices.DeleteFunc(faults, func(f fault.Fault) bool { return !s.wantsFunction(f.Function) }), nil
}

func parse(content []byte) (*python.Tree, error) {
	if python.HasLoneCR(content) {
		return nil, errors.New("it has a line that ends in a lone carriage return")
	}
	tree := python.Parse(content)
	if tree.Valid() {
		return tree, nil
	}
	near := ""
	tree.Root.Walk(func(n *python.Node) bool {
		if near == "" && n.Is("ERROR") {
			near = fmt.Sprintf(" (near line %d)", 1+bytes.Count(content[:n.Start], []byte("\n")))
		}
		return near == ""
	})
	return nil, errors.New("it cannot be parsed as Python" + near)
}

// wantsFunction matches any run of a dotted name's parts, so that a class or a method's own name is enough.
func (s *Scanner) wantsFunction(name string) bool {
	return len(s.settings.Functions) == 0 || name != "" && slices.ContainsFunc(s.settings.Functions, func(glob string) bool {
		return doublestar.MatchUnvalidated("**/"+strings.ReplaceAll(glob, ".", "/")+"/**", strings.ReplaceAll(name, ".", "/"))
	})
}
