package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"cimut/pkg/verdict"
)

// LabelPrefix begins the By of a group made by a label, as in label:class.
const LabelPrefix = "label:"

// Group holds the rates among the faults that share a label, an operator, a module or a file.
type Group struct {
	By    string `json:"by"`
	Value string `json:"value"`
	// Faults counts those with a conclusive result.
	Faults   int                      `json:"faults"`
	Verdicts map[verdict.Verdict]Rate `json:"verdicts"`
	// Harmful covers explicit-error, functional-impact and degraded.
	Harmful Rate `json:"harmful"`
	// HarmfulIfActivated leaves out the experiments whose fault is known not to have run.
	HarmfulIfActivated Rate `json:"harmful_if_activated"`
	// Times is keyed by activation, symptom, detection and recovery.
	Times map[string]Distribution `json:"times"`
}

// Rate is a share of faults, with its 95% Wilson interval. Repeats are not independent,
// so each fault counts once, split evenly over its conclusive repeats.
type Rate struct {
	Count float64 `json:"count"`
	Of    int     `json:"of"`
	Share float64 `json:"share"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Distribution sums up times, in seconds, over experiments.
type Distribution struct {
	Count  int     `json:"count"`
	Median float64 `json:"median"`
	P95    float64 `json:"p95"`
	Max    float64 `json:"max"`
}

var timeNames = []string{"activation", "symptom", "detection", "recovery"}

func timesInOrder(t verdict.Times) []*float64 {
	return []*float64{t.Activation, t.Symptom, t.Detection, t.Recovery}
}

// Groupings lists what the rates are grouped by.
func (r *Report) Groupings() (names []string) {
	for _, g := range r.Rates {
		names = append(names, g.By)
	}
	return slices.Compact(names)
}

// GroupsBy returns the groups of one grouping, the largest first.
func (r *Report) GroupsBy(by string) []Group {
	groups := slices.DeleteFunc(slices.Clone(r.Rates), func(g Group) bool { return g.By != by })
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Faults - a.Faults })
	return groups
}

func groups(faults []Fault) []Group {
	type key struct{ by, value string }
	members := map[key][]*Fault{}
	for i := range faults {
		f := &faults[i]
		if !f.Judged() {
			continue
		}
		keys := []key{{"module", f.Module}, {"operator", f.Operator}, {"file", f.File}}
		for label, value := range f.Labels {
			keys = append(keys, key{LabelPrefix + label, value})
		}
		for _, k := range keys {
			if k.value != "" {
				members[k] = append(members[k], f)
			}
		}
	}
	result := []Group{}
	for _, k := range slices.SortedFunc(maps.Keys(members), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.by, b.by), cmp.Compare(a.value, b.value))
	}) {
		result = append(result, group(k.by, k.value, members[k]))
	}
	return result
}

func overall(faults []Fault) Group {
	members := make([]*Fault, len(faults))
	for i := range faults {
		members[i] = &faults[i]
	}
	return group("all", "all", members)
}

func group(by, value string, faults []*Fault) Group {
	g := Group{By: by, Value: value, Verdicts: map[verdict.Verdict]Rate{}, Times: map[string]Distribution{}}
	repeats := make([][]*Entry, len(faults))
	times := map[string][]float64{}
	for i, f := range faults {
		repeats[i] = conclusive(f.Entries)
		for _, entry := range repeats[i] {
			for position, seconds := range timesInOrder(entry.Times) {
				if seconds != nil {
					times[timeNames[position]] = append(times[timeNames[position]], *seconds)
				}
			}
		}
	}
	for name, values := range times {
		g.Times[name] = distribution(values)
	}
	always := func(verdict.Verdict) bool { return true }
	for _, wanted := range verdict.Conclusive {
		g.Verdicts[wanted] = rate(repeats, always, func(v verdict.Verdict) bool { return v == wanted })
	}
	g.Harmful = rate(repeats, always, verdict.Verdict.Harmful)
	g.HarmfulIfActivated = rate(repeats, func(v verdict.Verdict) bool { return v != verdict.NotActivated }, verdict.Verdict.Harmful)
	g.Faults = g.Harmful.Of
	return g
}

// rate takes each fault's repeats, of which only the eligible count.
func rate(faults [][]*Entry, eligible, matches func(verdict.Verdict) bool) Rate {
	var r Rate
	for _, repeats := range faults {
		var counted, matched float64
		for _, entry := range repeats {
			if eligible(entry.Verdict) {
				counted++
				if matches(entry.Verdict) {
					matched++
				}
			}
		}
		if counted > 0 {
			r.Of++
			r.Count += matched / counted
		}
	}
	r.High = 1
	if r.Of > 0 {
		r.Share = r.Count / float64(r.Of)
		r.Low, r.High = wilson(r.Share, float64(r.Of))
	}
	return r
}

func wilson(share, n float64) (low, high float64) {
	const z = 1.959964
	center := share + z*z/(2*n)
	width := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return min(share, max(0, (center-width)/scale)), max(share, min(1, (center+width)/scale))
}

// distribution sorts values, of which there is at least one.
func distribution(values []float64) Distribution {
	slices.Sort(values)
	n := len(values)
	return Distribution{
		Count: n, Median: (values[(n-1)/2] + values[n/2]) / 2,
		P95: values[int(math.Ceil(0.95*float64(n)))-1], Max: values[n-1],
	}
}
