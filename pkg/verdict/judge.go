package verdict

import (
	"slices"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// Judge gives the verdict on one finished attempt. The fault is nil for a fault-free run.
func Judge(r *evidence.Record, f *plan.Fault, n *Normal) Judgement {
	if reason, is := Inconclusive(r, f); is {
		j := blank(f)
		j.Verdict, j.Reason, j.Activated = Unknown, reason, activated(r, f)
		return j
	}
	return weigh(r, f, n)
}

// LocksOut reports whether an experiment's attempts, at least two, all lost the target once the fault was in,
// or all ran into a quota while it was.
func LocksOut(attempts []*evidence.Record) bool {
	return len(attempts) >= 2 && !slices.ContainsFunc(attempts, func(r *evidence.Record) bool {
		if OverQuota(attempts[0]) {
			return !OverQuota(r)
		}
		return r.Injection == nil || len(r.Troubles) == 0 || r.Troubles[0].Cause != evidence.Unreachable
	})
}

// OverQuota reports whether a quota ended an attempt's workload, as opposed to the proof of health after its restore.
func OverQuota(r *evidence.Record) bool {
	return r.Injection != nil && r.Observation == nil && len(r.Troubles) > 0 && r.Troubles[0].Cause == evidence.OverQuota
}

// JudgeLockout blames the fault for attempts that LocksOut accepts.
// The caller knows that the target worked without the fault.
func JudgeLockout(attempts []*evidence.Record, f *plan.Fault, n *Normal) Judgement {
	r := attempts[len(attempts)-1]
	if ran := activated(r, f); ran != nil && !*ran {
		return Judge(r, f, n)
	}
	j := weigh(r, f, n)
	failure, mode, what := evidence.Hang, "target unreachable", "The target could not be reached"
	if OverQuota(r) {
		failure, mode, what = evidence.APIError, "quota exceeded", "The cloud refused a request as over quota"
	}
	if j.Verdict != ExplicitError && j.Verdict != FunctionalImpact {
		j.Verdict, j.Failure = FunctionalImpact, Failure(failure)
	}
	j.FailureMode = mode
	j.Reason = sentence("%s in all %d attempts with this fault, but worked without it: %s", what, len(attempts), brief(r.Troubles[0].Message))
	return j
}

func blank(f *plan.Fault) Judgement {
	j := Judgement{Flags: []Flag{}, ServicesDown: []Down{}}
	if f != nil && f.DoesNotCompile {
		j.Raise(DoesNotCompile, sentence("The edit at %s leaves a file that does not compile", place(f)))
	}
	return j
}

func weigh(r *evidence.Record, f *plan.Fault, n *Normal) Judgement {
	if n == nil {
		n = &Normal{}
	}
	j := blank(f)
	j.Activated = activated(r, f)
	if j.Activated != nil && !*j.Activated {
		// Whatever else was seen is noise, since the fault had no part in it.
		j.Verdict, j.Reason = NotActivated, sentence("The probe at %s was never hit, although the file was loaded", place(f))
		if neverLoaded(r, f) {
			j.Reason = sentence("The fault's code never ran, as %s", wrongCopy(f))
		}
		return j
	}
	failed := failedSteps(r)
	j.ServicesDown, j.NewErrors = servicesDown(r), n.newErrors(r)
	j.Times = measureTimes(r, f, &j, failed)
	j.flagSteps(failed)
	j.flagSpread(f, n.lostWorkers(r))
	j.flagResidue(n.leftovers(r))
	j.Follow(r, nil)
	j.decide(r, f, n, failed)
	return j
}

func (j *Judgement) decide(r *evidence.Record, f *plan.Fault, n *Normal, failed []evidence.Step) {
	if len(j.ServicesDown) > 0 {
		j.Verdict, j.Reason = ExplicitError, sentence("Service %s", describeDown(j.ServicesDown))
		j.FailureMode = downMode(j.ServicesDown) + exceptionSuffix(j.NewErrors)
		return
	}
	if len(failed) > 0 {
		j.Verdict, j.Failure = FunctionalImpact, Failure(failed[0].Result)
		j.Reason = sentence("Every service stayed up, but %s", joinClauses(unready(r), describeStep(failed[0])))
		j.FailureMode = string(j.Failure) + " at " + failed[0].Name + exceptionSuffix(j.NewErrors)
		return
	}
	if excess, label := n.excess(r); excess != "" {
		j.Verdict, j.Reason, j.FailureMode = Degraded, sentence("The workload passed, but %s", excess), label
		return
	}
	j.Verdict, j.Reason = NoEffect, j.harmless(r, f)
}

func (j *Judgement) harmless(r *evidence.Record, f *plan.Fault) string {
	text := "Every service stayed up and every step passed"
	if what := unready(r); what != "" {
		text += ", although " + what
	}
	switch {
	case f == nil:
	case j.Activated != nil:
		text += "; the fault's code did run"
	default:
		text += "; whether the fault's code ran is not known"
	}
	return sentence("%s", text)
}

func downMode(down []Down) string {
	parts := make([]string, len(down))
	for i, service := range down {
		parts[i] = service.Name + " " + service.How
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), ", ")
}
