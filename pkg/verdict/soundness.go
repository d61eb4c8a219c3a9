package verdict

import (
	"fmt"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// Inconclusive reports whether an attempt says nothing about its fault, which is nil for a fault-free run.
// A fault-free run that fails is conclusive: it shows that the system is sick.
func Inconclusive(r *evidence.Record, f *plan.Fault) (reason string, is bool) {
	if reason := spoiled(r); reason != "" {
		return reason, true
	}
	if ran := activated(r, f); ran != nil && !*ran {
		if what := broke(r); what != "" {
			return sentence("The fault's code never ran, yet %s", what), true
		}
	}
	return "", false
}

// Passed reports whether every service stayed up and ready, and every step passed.
// It needs the record only as far as its observation. A recovery passes when it proves health.
func Passed(r *evidence.Record) (reason string, ok bool) {
	if reason := spoiled(r); reason != "" {
		return reason, false
	}
	if r.Experiment.Kind == evidence.Recovery {
		if !r.Check.Healthy {
			return sentence("The target is not healthy: %s", brief(r.Check.Reason)), false
		}
		return "", true
	}
	for _, what := range []string{broke(r), unready(r)} {
		if what != "" {
			return sentence("%s", what), false
		}
	}
	return "", true
}

// spoiled says why an attempt's evidence cannot be trusted, or returns "".
func spoiled(r *evidence.Record) string {
	switch {
	case len(r.Troubles) > 0:
		trouble := r.Troubles[0]
		return sentence("The attempt was spoiled at %q (%s): %s", trouble.During, trouble.Cause, brief(trouble.Message))
	case r.Experiment.Kind == evidence.Recovery:
		if r.Check == nil {
			return "The attempt ended before health was checked."
		}
	case len(r.Shares) == 0:
		return "The attempt ended before the workload ran."
	case len(r.Shares) < r.Shares[0].Of:
		return fmt.Sprintf("Only %d of the workload's %d shares came in.", len(r.Shares), r.Shares[0].Of)
	case r.Observation == nil:
		return "The attempt ended before the services were observed."
	}
	return ""
}

// broke names what went down or failed, or returns "".
func broke(r *evidence.Record) string {
	if down := servicesDown(r); len(down) > 0 {
		return describeDown(down)
	}
	if failed := failedSteps(r); len(failed) > 0 {
		return describeStep(failed[0])
	}
	return ""
}
