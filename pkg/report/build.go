package report

import (
	"slices"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

// Build judges a run. The records are its finished attempts of every kind, in order.
func Build(p *plan.Plan, records []*evidence.Record) *Report {
	h := newHistory(p, records)
	r := &Report{
		Campaign: p.Campaign.Name, Run: p.Run, Version: FormatVersion,
		Faults: make([]Fault, len(p.Faults)), Experiments: make([]Entry, 0, len(p.Faults)*h.repeats),
		CrossChecks: []CrossCheck{}, Provenance: provenance(p, records),
	}
	for i := range p.Faults {
		f := &p.Faults[i]
		first := len(r.Experiments)
		for repeat := 1; repeat <= h.repeats; repeat++ {
			if entry, ok := h.entry(f, repeat); ok {
				r.Experiments = append(r.Experiments, entry)
			}
		}
		entries := slices.Clip(r.Experiments[first:])
		flagFlaky(entries)
		r.Faults[i] = summarizeFault(f, entries, h.findings)
		r.CrossChecks = append(r.CrossChecks, h.crossChecks(f, entries)...)
	}
	r.Rates = groups(r.Faults)
	r.FailureModes = failureModes(r.Faults)
	r.Propagation = propagation(r.Faults)
	r.Missed = missedFunctions(r.Faults)
	r.Summary = summarize(p, r, records)
	return r
}

func site(f *plan.Fault) Site {
	edit := f.AllEdits()[0]
	return Site{File: edit.File, Line: edit.Line, Function: f.Function, Module: f.Module, Operator: f.Operator, Labels: f.Labels}
}

func (h *history) entry(f *plan.Fault, repeat int) (entry Entry, ok bool) {
	entry = Entry{Fault: f.ID, Repeat: repeat, Site: site(f), Steps: []evidence.Step{}}
	switch attempts := h.attempts[experiment{f.ID, repeat}]; {
	case cutOff(attempts):
		return entry, false
	case len(attempts) > 0:
		entry.Judgement, entry.Attempts = h.judge(attempts, f), len(attempts)
		entry.describe(attempts[len(attempts)-1])
	case h.plan.Skips(f, h.findings):
		entry.Judgement = verdict.Unreached(f, h.findings)
		entry.Mode, entry.Target = evidence.ModeSurvey, h.surveyed
	default:
		return entry, false
	}
	entry.Unexpected = entry.Conclusive() && len(f.Expect) > 0 && !slices.Contains(f.Expect, string(entry.Verdict))
	return entry, true
}

func (e *Entry) describe(r *evidence.Record) {
	e.Record, e.Key, e.Target, e.Mode = r, r.Experiment.Key, r.Experiment.Target, r.Experiment.Mode
	e.Started, e.Seconds = r.Started, max(0, r.Finished.Sub(r.Started).Seconds())
	for _, share := range r.Shares {
		e.Steps = append(e.Steps, share.Steps...)
	}
	slices.SortStableFunc(e.Steps, func(a, b evidence.Step) int { return a.Began.Compare(b.Began) })
	e.Statuses = map[evidence.Status]int{}
	for _, state := range verdict.FinalStates(r) {
		e.Statuses[state.Status]++
	}
}

// Conclusive reports whether the entry says something about its fault.
func (e *Entry) Conclusive() bool { return e.Verdict != verdict.Unknown }

// Judged reports whether the fault has a conclusive result.
func (f *Fault) Judged() bool { return f.Verdict != "" && f.Verdict != verdict.Unknown }

func conclusive(entries []Entry) []*Entry {
	var kept []*Entry
	for i := range entries {
		if entries[i].Conclusive() {
			kept = append(kept, &entries[i])
		}
	}
	return kept
}

func flagFlaky(entries []Entry) {
	repeats := conclusive(entries)
	var verdicts []verdict.Verdict
	for _, entry := range repeats {
		verdicts = appendNew(verdicts, entry.Verdict)
	}
	if len(verdicts) > 1 {
		for _, entry := range repeats {
			entry.Raise(verdict.Flaky, "The fault's repeats disagree: "+join(verdicts, ", ")+".")
		}
	}
}

func summarizeFault(f *plan.Fault, entries []Entry, findings *evidence.Findings) Fault {
	result := Fault{
		ID: f.ID, Site: site(f), Flags: []verdict.Flag{}, Entries: entries,
		Expect: f.Expect, Reach: f.Reach(findings), Drift: f.Drift, Diff: f.Diff,
	}
	var recoveries []float64
	for i := range entries {
		entry := &entries[i]
		if i == 0 || weight(entry.Verdict) > weight(result.Verdict) {
			result.Verdict, result.Statuses = entry.Verdict, entry.Statuses
		}
		result.Flags = appendNew(result.Flags, entry.Flags...)
		if entry.Times.Recovery != nil {
			recoveries = append(recoveries, *entry.Times.Recovery)
		}
	}
	if len(recoveries) > 0 {
		result.Recovery = new(distribution(recoveries).Median)
	}
	return result
}

// weight says which repeat speaks for a fault: the most harmful, and else the one that tells the most.
func weight(v verdict.Verdict) int {
	switch v {
	case verdict.Unknown:
		return -2
	case verdict.NotActivated:
		return -1
	}
	return v.Severity()
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
