package view

import (
	"cmp"
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/services/dashboard/internal/chart"
)

// Target is the paper's view of one target: its services as last seen, and what they used before that.
type Target struct {
	Name     string        `json:"name"`
	At       time.Time     `json:"at,omitzero"`
	Seconds  float64       `json:"seconds"`
	Services []*service    `json:"services"`
	Nodes    []*node       `json:"nodes"`
	Charts   []chart.Chart `json:"charts"`
}

type service struct {
	evidence.State
	evidence.Load
	Processes int `json:"processes"`

	series     evidence.Series
	perProcess usage
}

type node struct {
	Name       string `json:"name"`
	Whole      usage  `json:"whole"`
	PerProcess usage  `json:"per_process"`
}

// usage holds means over the samples that report a figure.
type usage struct {
	CPU    *float64 `json:"cpu"`
	Memory *float64 `json:"memory"`

	cpus, memories float64
}

func (u *usage) add(load evidence.Load) {
	if load.CPU != nil {
		u.cpus++
		u.CPU = new(orZero(u.CPU) + (*load.CPU-orZero(u.CPU))/u.cpus)
	}
	if load.Memory != nil {
		u.memories++
		u.Memory = new(orZero(u.Memory) + (float64(*load.Memory)-orZero(u.Memory))/u.memories)
	}
}

func orZero(value *float64) float64 { return *cmp.Or(value, new(0.0)) }

// NewTarget sums up a target's samples.
func NewTarget(name string, samples []evidence.Sample) Target {
	t := Target{Name: name, Services: []*service{}, Nodes: []*node{}, Charts: []chart.Chart{}}
	if len(samples) == 0 {
		return t
	}
	slices.SortStableFunc(samples, func(a, b evidence.Sample) int { return a.At.Compare(b.At) })
	start := samples[0].At
	t.At = samples[len(samples)-1].At
	t.Seconds = t.At.Sub(start).Seconds()
	nodes, services := map[string]*node{}, map[evidence.Service]*service{}
	for _, sample := range samples {
		if nodes[sample.Host] == nil {
			nodes[sample.Host] = &node{Name: sample.Host}
			t.Nodes = append(t.Nodes, nodes[sample.Host])
		}
		nodes[sample.Host].Whole.add(sample.Node)
		for _, seen := range sample.Services {
			if services[seen.Service] == nil {
				services[seen.Service] = &service{series: evidence.Series{Service: seen.Service}}
				t.Services = append(t.Services, services[seen.Service])
			}
			services[seen.Service].add(seen, sample.At.Sub(start).Seconds())
			for _, process := range seen.Processes {
				nodes[sample.Host].PerProcess.add(process.Load)
			}
		}
	}
	slices.SortFunc(t.Nodes, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(t.Services, func(a, b *service) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host))
	})
	t.drawModules()
	t.drawProcesses()
	return t
}

// Settle takes the statuses from a restart that ended after the last sample, as a campaign's last one often does.
func (t *Target) Settle(restart *evidence.Restart) {
	for _, ready := range restart.Services {
		index := slices.IndexFunc(t.Services, func(s *service) bool { return s.Service == ready.Service })
		if index >= 0 && restart.Ended.After(t.At) && t.Services[index].Status != ready.Status {
			t.Services[index] = &service{State: ready.State}
		}
	}
}

func (s *service) add(seen evidence.ServiceSample, seconds float64) {
	s.State, s.Load, s.Processes = seen.State, seen.Load, len(seen.Processes)
	s.series.Seconds, s.series.Status = append(s.series.Seconds, seconds), append(s.series.Status, seen.Status)
	s.series.CPU, s.series.Memory = append(s.series.CPU, seen.CPU), append(s.series.Memory, seen.Memory)
	for _, process := range seen.Processes {
		s.perProcess.add(process.Load)
	}
}

func (t *Target) drawModules() {
	var all []evidence.Series
	for _, s := range t.Services {
		all = append(all, s.series)
	}
	for _, panel := range loadPanels(all, true) {
		if len(panel.Lines) > 0 {
			timeline := chart.Timeline{End: t.Seconds, Panels: []chart.Panel{panel}}
			t.Charts = append(t.Charts, timeline.Draw(chart.Frame{Title: "Per module: " + panel.Title, Note: "The sum over its services, up to the last sample.", Half: true}))
		}
	}
}

func (t *Target) drawProcesses() {
	for _, n := range t.Nodes {
		cpu := chart.Bars{Of: "service", Unit: "%", Styles: plain("CPU, % of one core")}
		memory := chart.Bars{Of: "service", Unit: " MiB", Styles: plain("memory, MiB")}
		for _, s := range t.Services {
			if s.Host == n.Name && s.perProcess.Memory != nil {
				cpu.Rows = append(cpu.Rows, chart.Bar{Name: s.Name, Values: []float64{orZero(s.perProcess.CPU)}})
				memory.Rows = append(memory.Rows, chart.Bar{Name: s.Name, Values: []float64{*s.perProcess.Memory / mebibyte}})
			}
		}
		if len(cpu.Rows) > 0 {
			t.Charts = append(t.Charts,
				cpu.Draw(chart.Frame{Title: "Mean CPU per process on " + n.Name, Half: true}),
				memory.Draw(chart.Frame{Title: "Mean memory per process on " + n.Name, Half: true}),
			)
		}
	}
}

// Replay turns an attempt's series back into samples, for a run whose own are gone. They know no processes.
func Replay(r *evidence.Record, detail evidence.Detail) (samples []evidence.Sample) {
	for _, s := range detail.Series {
		for i, seconds := range s.Seconds {
			samples = append(samples, evidence.Sample{
				Host: s.Host, At: r.Started.Add(evidence.Duration(seconds)),
				Services: []evidence.ServiceSample{{
					Service: s.Service, Status: s.Status[i], CPU: s.CPU[i], Memory: s.Memory[i],
				}},
			})
		}
	}
	return samples
}
