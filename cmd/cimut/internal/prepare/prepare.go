// Package prepare turns a campaign file into a plan. It reads from the targets and changes nothing on them.
package prepare

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cimut/cmd/cimut/internal/instrument"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/secret"
	"cimut/pkg/target"
)

const (
	runIDLength = 10
	noFaults    = "the campaign has no faults to run: list some, include a file from `cimut scan`, or add a scan section"
)

// Options are the choices made on the command line.
type Options struct {
	// Only limits the plan to the faults with these ids.
	Only []string
	// Version is cimut's own, for the provenance.
	Version string
	// MayBeEmpty accepts a campaign that has no faults yet, with a note.
	MayBeEmpty bool
}

// preparation is a plan in the making, and what has been found on the way.
type preparation struct {
	file *campaign.File
	plan *plan.Plan
	// sites holds every target. A site has only the hosts that let us in.
	sites []*site

	findings sync.Mutex
	problems campaign.Problems
	notes    []string
}

// Plan checks all that can be checked without changing the targets, and returns the plan with notes for the user.
// If the campaign or its targets are at fault, the error is campaign.Problems and holds all of them.
func Plan(ctx context.Context, pool *remote.Pool, file *campaign.File, opts Options) (*plan.Plan, []string, error) {
	p := newPreparation(file)
	p.plan.Provenance = plan.Provenance{Version: opts.Version, Created: time.Now().UTC(), Settings: SettingsHash(file, opts)}
	if !file.Survey.Skip && file.Services.Manager.RunsContainers() {
		// Code in a container cannot reach the host's board.
		p.plan.Campaign.Survey.Skip = true
		p.note("containers get no survey: every fault is a real edit, and whether its code ran is unknown")
	}
	p.connect(ctx, pool)
	p.eachSite(func(s *site) { p.discover(ctx, s) })

	faults := p.allFaults(ctx)
	if len(faults) == 0 && opts.MayBeEmpty {
		p.note(noFaults)
	} else if len(faults) == 0 {
		p.problem("faults", noFaults)
	}
	faults = p.choose(faults, opts.Only)
	files := p.findFiles(ctx, faults)
	p.eachSite(func(s *site) {
		p.checkServices(ctx, s)
		p.checkCloud(ctx, s)
	})
	contents := p.locateFaults(faults, files)
	p.eachSite(func(s *site) { p.checkJournals(ctx, s) })

	if err := p.outcome(ctx); err != nil {
		return nil, p.notes, err
	}
	if len(faults) == 0 {
		return p.plan, p.notes, nil
	}
	if err := instrument.Prepare(ctx, p.plan, contents, p.hostWithSources()); err != nil {
		return nil, p.notes, fmt.Errorf("prepare the probes: %w", err)
	}
	return p.plan, p.notes, nil
}

// SettingsHash identifies what a run of this file with these options would do. It makes no connection.
func SettingsHash(file *campaign.File, opts Options) string {
	only := slices.Compact(slices.Sorted(slices.Values(opts.Only)))
	encoded, _ := json.Marshal([]any{file.Campaign, only}) // Load admits no value that JSON lacks.
	return fault.Hash(encoded)
}

func newPreparation(file *campaign.File) *preparation {
	settings := file.Campaign
	settings.Faults = nil
	settings.Targets = slices.Clone(settings.Targets)
	// A worker in another process has another environment.
	if clouds := os.Getenv("OS_CLIENT_CONFIG_FILE"); clouds != "" {
		if absolute, err := filepath.Abs(clouds); err == nil {
			clouds = absolute
		}
		for i := range settings.Targets {
			if t := &settings.Targets[i]; t.Cloud != "" && t.CloudsFile == "" {
				t.CloudsFile = clouds
			}
		}
	}
	return &preparation{file: file, notes: slices.Clone(file.Notes), plan: &plan.Plan{
		Run:      strings.ToLower(rand.Text()[:runIDLength]),
		Campaign: settings,
		Sources:  map[string]plan.Source{},
		Services: map[string][]plan.Service{},
	}}
}

// allFaults returns the faults that the campaign asks for. Those of a scan section are added here.
func (p *preparation) allFaults(ctx context.Context) []fault.Fault {
	return slices.Concat(p.file.Faults, p.scanFaults(ctx))
}

func (p *preparation) choose(faults []fault.Fault, only []string) []fault.Fault {
	if len(only) == 0 {
		return faults
	}
	var ids []string
	for _, f := range faults {
		ids = append(ids, f.ID)
	}
	for _, id := range only {
		if !slices.Contains(ids, id) {
			p.problem("", "--only names %q, which is no fault of the campaign%s", id, campaign.Suggest(id, ids))
		}
	}
	return slices.DeleteFunc(faults, func(f fault.Fault) bool { return !slices.Contains(only, f.ID) })
}

// hostWithSources returns a host that has a file of the plan, and so the Python that will load it.
func (p *preparation) hostWithSources() *target.Host {
	first := p.sites[0]
	name := p.plan.Sources[slices.Min(slices.Collect(maps.Keys(p.plan.Sources)))].Hosts[first.Name][0]
	return first.hosts[slices.IndexFunc(first.hosts, func(h *host) bool { return h.Name == name })].Host
}

func (p *preparation) outcome(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	slices.Sort(p.notes)
	return p.problems.Err()
}

// problem reports something wrong with a setting.
func (p *preparation) problem(path, format string, args ...any) {
	p.report(p.file.Place(path), path, fmt.Sprintf(format, args...))
}

func (p *preparation) faultProblem(f fault.Fault, format string, args ...any) {
	p.report(p.file.FaultPlace(f.ID), campaign.FaultPath(f.ID), fmt.Sprintf(format, args...))
}

func (p *preparation) report(place campaign.Place, path, cause string) {
	p.findings.Lock()
	defer p.findings.Unlock()
	p.problems = append(p.problems, campaign.PlacedProblem{Place: place, Path: path, Cause: secret.Mask(cause)})
}

func (p *preparation) note(format string, args ...any) {
	p.findings.Lock()
	defer p.findings.Unlock()
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}
