package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
)

// Normal is what a system looks like without a fault. A nil Normal knows nothing.
type Normal struct {
	errors   map[string]bool
	residue  map[string]bool
	replaced map[string]int
	// samples holds each figure's values, in rising order.
	samples map[figure][]float64
}

// A measure exceeds its usual value clearly when it passes usual*ratio + margin.
// The ratio keeps long steps from a false verdict, and the margin short ones.
type measure struct {
	ratio, margin float64
	// phrase takes the subject, the value and the usual value.
	phrase string
	// label takes the subject.
	label string
}

var (
	stepTime = &measure{2, 0.8, "step %s took %.2f s against %.2f s", "slow %s"}
	cpuTime  = &measure{3, 3, "%s used %.1f s of CPU against %.1f s", "%s uses more CPU"}
	memory   = &measure{2, 100, "%s used %.0f MiB against %.0f MiB", "%s uses more memory"}
)

const (
	// fewestSamples is how many fault-free values a figure needs before it is judged.
	fewestSamples = 3
	// usualQuantile is the highest value below 20 samples; beyond, one stall cannot blind a long campaign.
	usualQuantile = 0.95
	// coldFactor is how much slower a system is taken to be just after a restart, until that is measured.
	coldFactor = 2
)

// conditions tell which runs can be compared.
type conditions struct {
	target  string
	cold    bool
	clients int
}

type figure struct {
	conditions
	measure *measure
	subject string
}

// Learn finds what is normal from the fault-free runs that passed, and from every healthy proof of health.
// It may be given all the records of a run.
func Learn(records []*evidence.Record) *Normal {
	n := &Normal{errors: map[string]bool{}, residue: map[string]bool{}, replaced: map[string]int{}, samples: map[figure][]float64{}}
	for _, r := range records {
		if r.Check != nil && r.Check.Healthy && len(r.Troubles) == 0 {
			n.add(proofFigures(r))
		}
		if kind := r.Experiment.Kind; kind == evidence.Fault || kind == evidence.Recovery {
			continue
		}
		if _, ok := Passed(r); ok {
			n.learnRun(r)
		}
	}
	for _, values := range n.samples {
		slices.Sort(values)
	}
	return n
}

func (n *Normal) learnRun(r *evidence.Record) {
	n.add(runFigures(r))
	for _, group := range r.Observation.Logs {
		n.errors[group.Signature] = true
	}
	for _, usage := range usages(r) {
		n.replaced[usage.Name] = max(n.replaced[usage.Name], usage.WorkersReplaced)
	}
	if r.Check != nil {
		for _, resource := range r.Check.Residue {
			n.residue[resource.Kind] = true
		}
	}
}

func (n *Normal) add(figures map[figure]float64) {
	for key, value := range figures {
		n.samples[key] = append(n.samples[key], value)
	}
}

func usages(r *evidence.Record) []evidence.Usage {
	if r.Closing == nil {
		return nil
	}
	return r.Closing.Usage
}

func runFigures(r *evidence.Record) map[figure]float64 {
	under := conditions{target: r.Experiment.Target, cold: r.Experiment.Restart.Restarts()}
	for _, share := range r.Shares {
		under.clients += share.Clients
	}
	figures := stepFigures(under, r.Shares)
	for _, usage := range usages(r) {
		// A wait for periodic tasks adds CPU time that other runs do not have.
		if usage.CPUSeconds != nil && r.Experiment.IdleSeconds == 0 {
			figures[figure{under, cpuTime, name(usage.Service)}] = *usage.CPUSeconds
		}
		if usage.PeakBytes != nil {
			figures[figure{under, memory, name(usage.Service)}] = float64(*usage.PeakBytes) / (1 << 20)
		}
	}
	return figures
}

func proofFigures(r *evidence.Record) map[figure]float64 {
	under := conditions{target: r.Experiment.Target, cold: r.Reversion != nil && r.Reversion.Restart.Restarts(), clients: 1}
	return stepFigures(under, []evidence.Share{{Steps: r.Check.Steps}})
}

func stepFigures(under conditions, shares []evidence.Share) map[figure]float64 {
	figures := map[figure]float64{}
	for step, seconds := range meanSeconds(shares) {
		figures[figure{under, stepTime, step}] = seconds
	}
	return figures
}

// usual returns the high end of a figure's fault-free values. With too few from runs that
// began the same way, the others are drawn on, but only so as to raise it.
func (n *Normal) usual(key figure) (value float64, samples int) {
	same := n.samples[key]
	if len(same) >= fewestSamples {
		return highEnd(same), len(same)
	}
	factor := 1.0
	if key.cold {
		factor = coldFactor
	}
	key.cold = !key.cold
	other := n.samples[key]
	return max(highEnd(same), factor*highEnd(other)), len(same) + len(other)
}

func highEnd(sorted []float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(math.Ceil(usualQuantile*float64(len(sorted))))-1]
}

// excess describes the figure that lies furthest beyond its limit, or returns "".
func (n *Normal) excess(r *evidence.Record) (description, label string) {
	figures := runFigures(r)
	worst := 1.0
	for _, key := range slices.SortedFunc(maps.Keys(figures), compareFigures) {
		usual, samples := n.usual(key)
		beyond := figures[key] / (usual*key.measure.ratio + key.measure.margin)
		if samples >= fewestSamples && beyond > worst {
			worst = beyond
			description = fmt.Sprintf(key.measure.phrase, key.subject, figures[key], usual) + " in " + display.Count(samples, "fault-free run")
			label = fmt.Sprintf(key.measure.label, key.subject)
		}
	}
	return description, label
}

func compareFigures(a, b figure) int {
	return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.measure.label, b.measure.label))
}

func (n *Normal) newErrors(r *evidence.Record) []evidence.LogGroup {
	if r.Observation == nil {
		return nil
	}
	var groups []evidence.LogGroup
	for _, group := range r.Observation.Logs {
		if group.Level == "error" && !n.errors[group.Signature] {
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b evidence.LogGroup) int { return a.First.Compare(b.First) })
	return groups
}

// lostWorkers leaves out services that recycle their workers at a like rate without a fault.
func (n *Normal) lostWorkers(r *evidence.Record) []evidence.Usage {
	return slices.DeleteFunc(slices.Clone(usages(r)), func(usage evidence.Usage) bool {
		return usage.WorkersReplaced <= 2*n.replaced[usage.Name]
	})
}

func (n *Normal) leftovers(r *evidence.Record) []evidence.Resource {
	if r.Check == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Check.Residue), func(left evidence.Resource) bool { return n.residue[left.Kind] })
}
