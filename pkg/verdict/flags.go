package verdict

import (
	"slices"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

func (j *Judgement) flagSteps(failed []evidence.Step) {
	if len(failed) == 0 || failed[0].Result != evidence.WrongResult {
		return
	}
	call := slices.IndexFunc(failed, func(step evidence.Step) bool { return step.Result != evidence.WrongResult })
	if call < 0 {
		j.Raise(Silent, sentence("No API call failed, but %s", describeStep(failed[0])))
		return
	}
	j.Raise(Late, sentence("Only after the check of step %s had failed, %s", failed[0].Name, describeStep(failed[call])))
	j.Times.CheckToError = between(failed[0].Ended(), failed[call].Ended())
}

// flagSpread notes which modules showed signs of the fault.
func (j *Judgement) flagSpread(f *plan.Fault, lost []evidence.Usage) {
	signs := map[string]string{}
	note := func(service evidence.Service, what string) {
		if service.Module != "" && signs[service.Module] == "" {
			signs[service.Module] = name(service) + " " + what
			j.Modules = append(j.Modules, service.Module)
		}
	}
	for _, down := range j.ServicesDown {
		note(down.Service, down.How)
	}
	for _, group := range j.NewErrors {
		note(group.Service, "logged a new error")
	}
	for _, usage := range lost {
		note(usage.Service, "lost "+display.Count(usage.WorkersReplaced, "worker"))
	}
	slices.Sort(j.Modules)

	if len(j.NewErrors) > 0 {
		first := j.NewErrors[0]
		j.Raise(Logged, sentence("The logs hold %s that no fault-free run shows, first from %s: %s",
			display.Count(len(j.NewErrors), "error signature"), name(first.Service), brief(first.Signature)))
	}
	if len(lost) > 0 {
		j.Raise(WorkersReplaced, sentence("Service %s replaced %s that died", name(lost[0].Service), display.Count(lost[0].WorkersReplaced, "worker")))
	}
	if f == nil || f.Module == "" {
		// Wherever the fault is, it is not in both.
		if len(j.Modules) > 1 {
			j.Raise(Propagated, sentence("Several modules suffered: %s, and %s", signs[j.Modules[0]], signs[j.Modules[1]]))
		}
	} else if other := slices.IndexFunc(j.Modules, func(module string) bool { return module != f.Module }); other >= 0 {
		j.Raise(Propagated, sentence("The fault is in %s, but in %s %s", f.Module, j.Modules[other], signs[j.Modules[other]]))
	}
}

func (j *Judgement) flagResidue(left []evidence.Resource) {
	if len(left) == 0 {
		return
	}
	swept := 0
	for _, resource := range left {
		if resource.Swept {
			swept++
		}
	}
	j.Raise(Residue, sentence("The workload left %s behind, such as %s %s, and the sweep removed %d",
		display.Count(len(left), "resource"), left[0].Kind, left[0].ID, swept))
}

// Follow adds what happened after the restore, given the recoveries that came next on the attempt's target.
// A switch that is merely flipped back leaves the fault's damage in memory, so only a restart
// that does not heal makes a fault persistent.
func (j *Judgement) Follow(r *evidence.Record, recoveries []*evidence.Record) {
	if r.Reversion == nil || j.Verdict == Unknown || j.Verdict == NotActivated {
		return
	}
	for _, attempt := range append([]*evidence.Record{r}, recoveries...) {
		check := attempt.Check
		if check == nil {
			continue
		}
		if check.Healthy {
			j.Times.Recovery = between(r.Reversion.At, check.Ended)
			return
		}
		restarted := attempt != r || r.Reversion.Restart.Restarts()
		if restarted && len(attempt.Troubles) == 0 && !j.Has(Persistent) {
			j.Raise(Persistent, sentence("The target was still broken after the restore and a restart: %s", brief(check.Reason)))
		}
	}
}
