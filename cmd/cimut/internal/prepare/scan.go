package prepare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cimut/cmd/cimut/internal/scan"
	"cimut/pkg/campaign"
	"cimut/pkg/display"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/remote"
)

// manyFaults is where a plan, at about 1.5 kB a fault, gets slow to make and to load.
const manyFaults = 20_000

// ScanSources lists the files at these paths on a campaign's first target, with notes for the user.
func ScanSources(ctx context.Context, pool *remote.Pool, file *campaign.File, scanner *scan.Scanner, paths []string) ([]scan.Source, []string, error) {
	p := newPreparation(file)
	p.notes, p.plan.Campaign.Targets = nil, p.plan.Campaign.Targets[:1]
	p.connect(ctx, pool)
	if file.Services.Manager.RunsContainers() {
		p.discover(ctx, p.sites[0])
	}
	if err := p.outcome(ctx); err != nil {
		return nil, nil, err
	}
	for _, h := range p.sites[0].hosts {
		if report, err := journal.Open(h.Remote, h.StateDir).Check(ctx, nil); err == nil && len(report.Mutated) > 0 {
			p.note("%s is mutated now, so its faults may not fit the original: %s", h.Name, strings.Join(report.Mutated, ", "))
		}
	}
	sources, err := p.listSources(ctx, scanner, paths)
	return sources, p.notes, err
}

// scanFaults returns the faults of the campaign's scan section, less those that it also lists.
func (p *preparation) scanFaults(ctx context.Context) []fault.Fault {
	if p.file.Scan == nil || !p.sites[0].complete() {
		return nil
	}
	result, err := p.scan(ctx, *p.file.Scan)
	if err != nil {
		p.problem("scan", "%v", err)
		return nil
	}
	for _, skipped := range result.Notes {
		p.note("%s", skipped)
	}
	if len(result.Faults) > manyFaults {
		p.note("the scan gives %d faults, which makes a large plan: scan.sample draws fewer", len(result.Faults))
	}
	p.plan.Provenance.Population = result.Population
	listed := map[string]bool{}
	for _, f := range p.file.Faults {
		listed[f.ID] = true
	}
	return slices.DeleteFunc(result.Faults, func(f fault.Fault) bool { return listed[f.ID] })
}

func (p *preparation) scan(ctx context.Context, settings campaign.Scan) (*scan.Result, error) {
	settings.Seed = cmp.Or(settings.Seed, p.file.Seed)
	scanner, err := scan.New(settings)
	if err != nil {
		return nil, err
	}
	sources, err := p.listSources(ctx, scanner, settings.Paths)
	if err != nil {
		return nil, err
	}
	result, err := scanner.Scan(ctx, sources)
	switch {
	case err != nil:
		return nil, err
	case len(result.Faults) == 0:
		return nil, fmt.Errorf("no fault fits these settings in %s", display.Count(result.Files, "file"))
	case len(result.Faults)+len(p.file.Faults) > campaign.MaxFaults:
		return nil, fmt.Errorf("%d faults are more than the limit of %d: set sample, or name fewer paths", len(result.Faults)+len(p.file.Faults), campaign.MaxFaults)
	}
	return result, nil
}

// listSources takes each file from the first place that has it, and leaves out what allow and deny forbid.
func (p *preparation) listSources(ctx context.Context, scanner *scan.Scanner, paths []string) ([]scan.Source, error) {
	var sources []scan.Source
	for _, name := range paths {
		candidates, anywhere := p.candidates(name), false
		if len(candidates) == 0 {
			return nil, fmt.Errorf("%s is neither absolute nor under a source_root", name)
		}
		tops := slices.Sorted(maps.Keys(candidates))
		for _, at := range p.sites[0].places() {
			for _, top := range tops {
				found, exists, err := scanner.Remote(ctx, at, cmp.Or(candidates[top], p.rootOf(top)), top)
				if err != nil {
					return nil, fmt.Errorf("list %s on %s: %w", top, at, err)
				}
				anywhere = anywhere || exists
				sources = append(sources, slices.DeleteFunc(found, func(s scan.Source) bool {
					return p.permit(&sourceFile{path: s.Path, written: s.Path, holder: at}) != nil
				})...)
			}
		}
		if !anywhere {
			return nil, fmt.Errorf("no %s of target %s has %s", p.kindOfPlace(), p.sites[0].Name, strings.Join(tops, " or "))
		}
	}
	return scan.Distinct(sources), nil
}

// rootOf returns the source root that holds an absolute path, or "".
func (p *preparation) rootOf(absolute string) string {
	for _, root := range slices.Backward(p.roots()) {
		if _, inside := under(root, path.Join(absolute, "x")); inside {
			return root
		}
	}
	return ""
}
