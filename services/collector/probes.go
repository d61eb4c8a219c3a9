package collector

import (
	"context"
	"maps"
	"slices"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/pause"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/target"
)

// idlePoll is how often a fault's slot is looked at while waiting for periodic tasks.
const idlePoll = 200 * time.Millisecond

// probes reads the boards of one attempt. At most one of survey and fault is set; neither, if there is nothing to read.
type probes struct {
	bus.Job
	survey bool
	fault  *plan.Fault
	// hosts are those with a probed file.
	hosts []*target.Host
	// exercised holds a survey's hits from the workload.
	exercised []evidence.Hit
}

func newProbes(job bus.Job, hosts []*target.Host) *probes {
	p := &probes{Job: job}
	experiment := job.Record.Experiment
	if job.Record.Injection == nil || !job.Record.Injection.Probed {
		return p
	}
	var files []string
	if experiment.Kind == evidence.Survey {
		p.survey, files = true, slices.Collect(maps.Keys(job.Plan.Sources))
	} else if f := job.Plan.Fault(experiment.Fault); f != nil && f.Probe != nil {
		p.fault, files = f, slices.Collect(maps.Keys(f.Changes))
	}
	for _, host := range hosts {
		hasFile := slices.ContainsFunc(files, func(file string) bool {
			return slices.Contains(job.Plan.Sources[file].Hosts[experiment.Target], host.Name)
		})
		if hasFile && (p.survey || p.fault.GoesTo(host.Name)) {
			p.hosts = append(p.hosts, host)
		}
	}
	return p
}

// idle waits for periodic tasks. A survey first takes the workload's hits, to tell the two apart.
func (p *probes) idle(ctx context.Context) (err error) {
	if p.survey {
		if p.exercised, err = p.hits(ctx, (*probe.Board).Take); err != nil {
			return err
		}
	}
	end := time.Now().Add(evidence.Duration(p.Record.Experiment.IdleSeconds))
	for time.Now().Before(end) {
		if p.fault != nil {
			if _, ran, err := p.firstHit(ctx); ran || err != nil {
				return err
			}
		}
		if !pause.For(ctx, min(idlePoll, time.Until(end))) {
			return ctx.Err()
		}
	}
	return nil
}

func (p *probes) read(ctx context.Context) (activation *evidence.Activation, findings *evidence.Findings, err error) {
	if p.survey {
		findings, err = p.findings(ctx)
	} else if p.fault != nil {
		activation, err = p.activation(ctx)
	}
	return activation, findings, err
}

func (p *probes) activation(ctx context.Context) (*evidence.Activation, error) {
	if at, ran, err := p.firstHit(ctx); ran || err != nil {
		return &evidence.Activation{Ran: true, At: at, Loaded: true}, err
	}
	loaders, err := p.loaders(ctx)
	var activation evidence.Activation
	for file := range p.fault.Changes {
		activation.Loaded = activation.Loaded || len(loaders[file]) > 0
	}
	return &activation, err
}

func (p *probes) firstHit(ctx context.Context) (at time.Time, ran bool, err error) {
	slot := p.fault.Probe.Slot
	if at, ran = evidence.FirstHits(p.startUp())[slot]; ran {
		return at, true, nil
	}
	hits, err := p.hits(ctx, func(board *probe.Board, ctx context.Context) ([]evidence.Hit, error) { return board.Peek(ctx, slot) })
	at, ran = evidence.FirstHits(hits)[slot]
	return at, ran, err
}

func (p *probes) findings(ctx context.Context) (*evidence.Findings, error) {
	idle, err := p.hits(ctx, (*probe.Board).Take)
	if err != nil {
		return nil, err
	}
	loaders, err := p.loaders(ctx)
	return &evidence.Findings{Loaders: loaders, Reached: reached(p.Record.Shares, p.startUp(), p.exercised, idle)}, err
}

func (p *probes) startUp() []evidence.Hit {
	if p.Record.Restart == nil {
		return nil
	}
	return p.Record.Restart.Hits
}

func (p *probes) hits(ctx context.Context, read func(*probe.Board, context.Context) ([]evidence.Hit, error)) ([]evidence.Hit, error) {
	hits, err := target.Each(ctx, p.hosts, func(ctx context.Context, host *target.Host) ([]evidence.Hit, error) {
		return read(probe.On(host, p.Plan), ctx)
	})
	return slices.Concat(hits...), err
}

func (p *probes) loaders(ctx context.Context) (map[string][]evidence.Service, error) {
	byHost, err := target.Each(ctx, p.hosts, func(ctx context.Context, host *target.Host) (map[string][]evidence.Service, error) {
		return probe.On(host, p.Plan).Loaders(ctx)
	})
	merged := map[string][]evidence.Service{}
	for _, loaders := range byHost {
		for file, services := range loaders {
			merged[file] = append(merged[file], services...)
		}
	}
	return merged, err
}
