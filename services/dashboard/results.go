package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/report"
	"cimut/services/dashboard/internal/view"
)

// sampleWindow is how far back the view of the services looks.
const sampleWindow = 2 * time.Minute

// Results is a run's report, with the way to what the views show beyond it: the sampled status and resource use.
type Results struct {
	*report.Report
	records []*evidence.Record
	detail  func(context.Context, evidence.Key) (evidence.Detail, error)
	samples func(ctx context.Context, target string) ([]evidence.Sample, error)
}

// OnBus judges a stored run. The bus must stay open while its views are made.
func OnBus(b *bus.Bus, p *plan.Plan, records []*evidence.Record) *Results {
	return &Results{report.Build(p, records), records, b.Detail, func(ctx context.Context, target string) ([]evidence.Sample, error) {
		return b.LatestSamples(ctx, p.Run, target, sampleWindow)
	}}
}

// InExport judges an exported directory, which has each attempt's series and no samples.
func InExport(dir string) (*Results, error) {
	p, records, err := archive.Read(dir)
	if err != nil {
		return nil, err
	}
	details := sync.OnceValues(func() (map[evidence.Key]evidence.Detail, error) { return archive.ReadDetails(dir) })
	return &Results{
		Report: report.Build(p, records), records: records,
		detail: func(_ context.Context, key evidence.Key) (evidence.Detail, error) {
			all, err := details()
			return all[key], err
		},
		samples: func(context.Context, string) ([]evidence.Sample, error) { return nil, nil },
	}, nil
}

// services makes the paper's view of each target. Without samples, its last attempt's series stand in.
func (r *Results) services(ctx context.Context) ([]view.Target, error) {
	targets := []view.Target{}
	for _, target := range r.Provenance.Campaign.Targets {
		samples, err := r.samples(ctx, target.Name)
		last := r.lastAttempt(target.Name, func(a *evidence.Record) bool { return a.Observation != nil })
		if err == nil && len(samples) == 0 && last != nil {
			var detail evidence.Detail
			detail, err = r.detail(ctx, last.Experiment.Key)
			samples = view.Replay(last, detail)
		}
		if err != nil {
			return nil, err
		}
		t := view.NewTarget(target.Name, samples)
		if last = r.lastAttempt(target.Name, func(a *evidence.Record) bool { return a.Recovery != nil }); last != nil {
			t.Settle(last.Recovery)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func (r *Results) lastAttempt(target string, suits func(*evidence.Record) bool) *evidence.Record {
	for _, attempt := range slices.Backward(r.records) {
		if attempt.Experiment.Target == target && suits(attempt) {
			return attempt
		}
	}
	return nil
}

// complete adds the timeline to an experiment that was run.
func (r *Results) complete(ctx context.Context, x *view.Experiment) error {
	if x.Record == nil {
		return nil
	}
	detail, err := r.detail(ctx, x.Key)
	if err == nil {
		x.Complete(detail)
	}
	return err
}

// experiment returns nil if the fault has no result for the repeat.
func (r *Results) experiment(fault string, repeat int) *view.Experiment {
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
