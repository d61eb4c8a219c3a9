package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/report"
	"cimut/services/dashboard/internal/view"
)

// sampleWindow is how far back the view of the services looks.
const sampleWindow = 2 * time.Minute

// Measurements gives what the views need beyond a report: the sampled status and resource use.
type Measurements struct {
	detail  func(context.Context, evidence.Key) (evidence.Detail, error)
	samples func(ctx context.Context, run, target string) ([]evidence.Sample, error)
}

// OnBus reads the measurements of stored runs.
func OnBus(b *bus.Bus) Measurements {
	return Measurements{b.Detail, func(ctx context.Context, run, target string) ([]evidence.Sample, error) {
		return b.LatestSamples(ctx, run, target, sampleWindow)
	}}
}

// InExport reads the measurements of an exported directory, which has each attempt's series and no samples.
func InExport(dir string) Measurements {
	details := sync.OnceValues(func() (map[evidence.Key]evidence.Detail, error) { return archive.ReadDetails(dir) })
	return Measurements{
		detail: func(_ context.Context, key evidence.Key) (evidence.Detail, error) {
			all, err := details()
			return all[key], err
		},
		samples: func(context.Context, string, string) ([]evidence.Sample, error) { return nil, nil },
	}
}

// services makes the paper's view of each target. Without samples, its last experiment's series stand in.
func (m Measurements) services(ctx context.Context, r *report.Report) ([]view.Target, error) {
	targets := []view.Target{}
	for _, target := range r.Provenance.Campaign.Targets {
		samples, err := m.samples(ctx, r.Run, target.Name)
		if last := lastAttempt(r, target.Name); err == nil && len(samples) == 0 && last != nil {
			var detail evidence.Detail
			detail, err = m.detail(ctx, last.Experiment.Key)
			samples = view.Replay(last, detail)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, view.NewTarget(target.Name, samples))
	}
	return targets, nil
}

func lastAttempt(r *report.Report, target string) (last *evidence.Record) {
	for i := range r.Experiments {
		if e := &r.Experiments[i]; e.Record != nil && e.Target == target && (last == nil || e.Started.After(last.Started)) {
			last = e.Record
		}
	}
	return last
}

// complete adds the timeline to an experiment that was run.
func (m Measurements) complete(ctx context.Context, x *view.Experiment) error {
	if x.Record == nil {
		return nil
	}
	detail, err := m.detail(ctx, x.Key)
	if err == nil {
		x.Complete(detail)
	}
	return err
}

// findExperiment returns nil if the fault has no result for the repeat.
func findExperiment(r *report.Report, fault string, repeat int) *view.Experiment {
	index := slices.IndexFunc(r.Faults, func(f report.Fault) bool { return f.ID == fault })
	if index < 0 {
		return nil
	}
	f := &r.Faults[index]
	for i := range f.Entries {
		if f.Entries[i].Repeat == repeat {
			return view.NewExperiment(f, &f.Entries[i])
		}
	}
	return nil
}
