// Package instrument puts probes and switches for a plan's faults into its Python files.
//
// It knows no operators. It parses the statements around each edit again, compares them with the original,
// and guards the smallest expressions or runs of statements that differ.
package instrument

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/target"
)

// Prepare fills in the plan's guards and slots, and each fault's Probe, DoesNotCompile and Function.
// sources holds the original files by path. The host's python3 says what compiles; without one, or with a nil host, tree-sitter does.
func Prepare(ctx context.Context, p *plan.Plan, sources map[string][]byte, host *target.Host) error {
	for _, f := range p.Faults {
		for path := range f.Changes {
			if _, read := sources[path]; !read {
				return fmt.Errorf("fault %s: %s was not read", f.ID, path)
			}
		}
	}
	check := compiler{host: host, sources: sources}
	if err := flagUncompilable(ctx, p, check); err != nil || p.Campaign.Survey.Skip {
		return err
	}
	files := parseAll(sources)
	watches := make([]map[string]*watch, len(p.Faults))
	inParallel(len(p.Faults), func(slot int) {
		f := &p.Faults[slot]
		nameFunction(f, files)
		f.Probe, watches[slot] = watchFault(f, slot, files)
	})
	for path, source := range p.Sources {
		if file := files[path]; file != nil {
			source.Guards = file.guardedForm(watches)
			p.Sources[path] = source
		}
	}
	if err := dropUncompilable(ctx, p, check); err != nil {
		return err
	}
	p.Slots = 0
	for _, source := range p.Sources {
		if len(source.Guards) > 0 {
			p.Slots = len(p.Faults)
		}
	}
	return ctx.Err()
}

func inParallel(count int, do func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait() // none fails
}

// parseAll leaves out the files that cannot carry probes.
func parseAll(sources map[string][]byte) map[string]*file {
	paths := slices.Collect(maps.Keys(sources))
	parsed := make([]*file, len(paths))
	inParallel(len(paths), func(i int) { parsed[i] = parseFile(paths[i], sources[paths[i]]) })
	files := map[string]*file{}
	for _, file := range parsed {
		if file != nil {
			files[file.path] = file
		}
	}
	return files
}

func nameFunction(f *plan.Fault, files map[string]*file) {
	for _, path := range slices.Sorted(maps.Keys(f.Changes)) {
		if file := files[path]; f.Function == "" && file != nil && len(f.Changes[path]) > 0 {
			offset := f.Changes[path][0].Start
			for offset < len(file.Source) && (file.Source[offset] == ' ' || file.Source[offset] == '\t') {
				offset++
			}
			f.Function = file.Function(offset)
		}
	}
}

// watchFault returns nil unless every edit of the fault can be watched: a hit that may be missed proves nothing.
func watchFault(f *plan.Fault, slot int, files map[string]*file) (*plan.Probe, map[string]*watch) {
	result := &plan.Probe{Slot: slot, Changes: plan.Changes{}, Local: true, Switchable: true}
	watches := map[string]*watch{}
	for path, splices := range f.Changes {
		file := files[path]
		if file == nil {
			return nil, nil
		}
		w := &watch{onLoad: true, atImport: true, local: true}
		if !f.DoesNotCompile {
			if w = file.watch(splices, slot); w == nil {
				return nil, nil
			}
		}
		watches[path] = w
		result.Local = result.Local && w.local
		result.AtImport = result.AtImport || w.atImport
		result.Switchable = result.Switchable && w.switches != nil
		if w.probedEdit == nil {
			result.Changes = nil
		} else if result.Changes != nil {
			result.Changes[path] = w.probedEdit
		}
	}
	if len(watches) == 0 {
		return nil, nil
	}
	for _, w := range watches {
		if !result.Switchable {
			w.switches = nil
		}
	}
	return result, watches
}

// guardedForm takes every fault's watches, by slot.
func (f *file) guardedForm(watches []map[string]*watch) []fault.Splice {
	var onLoad []int
	var guards []guard
	for slot, byPath := range watches {
		switch w := byPath[f.path]; {
		case w == nil:
		case w.onLoad:
			onLoad = append(onLoad, slot)
		case w.switches != nil:
			guards = append(guards, w.switches...)
		default:
			guards = append(guards, w.marks...)
		}
	}
	return f.loader.add(probe.Loader(f.path, onLoad), render(f.Tree, guards))
}

// flagUncompilable checks the faults that users wrote. A scan makes none that fail.
func flagUncompilable(ctx context.Context, p *plan.Plan, check compiler) error {
	var variants []variant
	for i := range p.Faults {
		f := &p.Faults[i]
		for path, splices := range f.Changes {
			if f.Operator == "" && python.IsSource(path, check.sources[path]) {
				variants = append(variants, variant{Path: path, Splices: splices, failed: func() { f.DoesNotCompile = true }})
			}
		}
	}
	return check.compile(ctx, variants)
}

// dropUncompilable is the safety net under the analysis: no probe may stop a file from loading.
func dropUncompilable(ctx context.Context, p *plan.Plan, check compiler) error {
	var variants []variant
	for i := range p.Faults {
		if f := &p.Faults[i]; f.Operator == "" && f.Probe != nil {
			for path, splices := range f.Probe.Changes {
				variants = append(variants, variant{Path: path, Splices: splices, failed: func() { f.Probe.Changes = nil }})
			}
		}
	}
	for path, source := range p.Sources {
		if len(source.Guards) > 0 {
			variants = append(variants, variant{Path: path, Splices: source.Guards, failed: func() { dropProbes(p, path) }})
		}
	}
	return check.compile(ctx, variants)
}

func dropProbes(p *plan.Plan, path string) {
	source := p.Sources[path]
	source.Guards = nil
	p.Sources[path] = source
	for i := range p.Faults {
		if _, edits := p.Faults[i].Changes[path]; edits {
			p.Faults[i].Probe = nil
		}
	}
}
