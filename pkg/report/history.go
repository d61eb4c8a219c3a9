package report

import (
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

type experiment struct {
	fault  string
	repeat int
}

// history indexes a run's records.
type history struct {
	plan    *plan.Plan
	repeats int
	normal  *verdict.Normal
	// findings come from the survey of the target surveyed.
	findings *evidence.Findings
	surveyed string
	attempts map[experiment][]*evidence.Record
	// reruns holds the attempts at cross-checks, by fault.
	reruns map[string][]*evidence.Record
	// recoveries holds those that directly followed an attempt on its target.
	recoveries map[*evidence.Record][]*evidence.Record
	// lastSound is when the last attempt began that showed the target to work, by target.
	lastSound map[string]time.Time
}

func newHistory(p *plan.Plan, records []*evidence.Record) *history {
	h := &history{
		plan: p, repeats: max(1, p.Campaign.Repeats), normal: verdict.Learn(records),
		attempts: map[experiment][]*evidence.Record{}, reruns: map[string][]*evidence.Record{},
		recoveries: map[*evidence.Record][]*evidence.Record{}, lastSound: map[string]time.Time{},
	}
	previous := map[string]*evidence.Record{}
	for _, r := range records {
		e := r.Experiment
		if len(r.Troubles) == 0 || h.quotaLifted(r) {
			h.lastSound[e.Target] = r.Started
		}
		switch {
		case e.Kind == evidence.Recovery:
			h.recoveries[previous[e.Target]] = append(h.recoveries[previous[e.Target]], r)
			continue
		case e.Kind == evidence.Survey:
			h.noteSurvey(r)
		case e.Kind == evidence.Fault && e.CrossCheck:
			h.reruns[e.Fault] = append(h.reruns[e.Fault], r)
		case e.Kind == evidence.Fault:
			key := experiment{e.Fault, e.Repeat}
			h.attempts[key] = append(h.attempts[key], r)
		}
		previous[e.Target] = r
	}
	return h
}

// quotaLifted reports whether the steps that ran into a quota passed once the fault was out.
// The proof of health has one client, so it says nothing about the quota that several need.
func (h *history) quotaLifted(r *evidence.Record) bool {
	return verdict.OverQuota(r) && h.plan.Campaign.Workload.Clients <= 1 && r.Check != nil && r.Check.Healthy && len(r.Check.Steps) > 0
}

// noteSurvey keeps the first survey that passed: one whose workload broke off misses code that does run.
func (h *history) noteSurvey(r *evidence.Record) {
	if _, ok := verdict.Passed(r); ok && h.findings == nil {
		h.findings, h.surveyed = r.Observation.Findings, r.Experiment.Target
	}
}

// cutOff reports whether an experiment was stopped in the middle, and will be run again when its run goes on.
func cutOff(attempts []*evidence.Record) bool {
	interruptions := 0
	for _, r := range attempts {
		if r.Interrupted() {
			interruptions++
		}
	}
	return interruptions > 0 && interruptions < evidence.MaxInterruptions && attempts[len(attempts)-1].Interrupted()
}

func (h *history) judge(attempts []*evidence.Record, f *plan.Fault) verdict.Judgement {
	last := attempts[len(attempts)-1]
	var j verdict.Judgement
	tries := slices.DeleteFunc(slices.Clone(attempts), (*evidence.Record).Interrupted)
	// A target that stays lost from some moment on is not the doing of the fault that happened to be in.
	if verdict.LocksOut(tries) && h.lastSound[last.Experiment.Target].After(tries[0].Started) {
		j = verdict.JudgeLockout(tries, f, h.normal)
	} else {
		j = verdict.Judge(last, f, h.normal)
	}
	j.Follow(last, h.recoveries[last])
	return j
}

// crossChecks compares each conclusive rerun with the fault's switched repeats. It agrees if it matches any.
func (h *history) crossChecks(f *plan.Fault, entries []Entry) []CrossCheck {
	if len(h.reruns[f.ID]) == 0 {
		return nil
	}
	var switched []verdict.Verdict
	for _, entry := range conclusive(entries) {
		if entry.Mode == evidence.ModeSwitch {
			switched = append(switched, entry.Verdict)
		}
	}
	var checks []CrossCheck
	for _, r := range h.reruns[f.ID] {
		j := verdict.Judge(r, f, h.normal)
		if j.Verdict == verdict.Unknown || len(switched) == 0 {
			continue
		}
		match := slices.Index(switched, j.Verdict)
		checks = append(checks, CrossCheck{
			Fault: f.ID, Key: r.Experiment.Key, Switched: switched[max(0, match)], Edited: j.Verdict, Agrees: match >= 0, Reason: j.Reason,
		})
	}
	return checks
}
