package verdict

import (
	"path"
	"slices"
	"strings"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/plan"
)

var compileErrors = []string{"SyntaxError", "IndentationError", "TabError"}

// activated says whether the fault's code ran, or returns nil if that cannot be known.
// A probe that was not hit proves something only for an edit that cannot matter without it.
func activated(r *evidence.Record, f *plan.Fault) *bool {
	if f == nil {
		return nil
	}
	if _, ran := activatedAt(r, f); ran {
		return new(true)
	}
	local := f.Probe != nil && f.Probe.Local
	if f.DoesNotCompile {
		// No probe fires in a file that does not compile, so the survey speaks for it.
		reach := r.Experiment.Reach
		switch {
		case reach != nil && !reach.Never():
			return new(true)
		case reach != nil && broke(r) == "":
			return new(false)
		}
		return nil
	}
	// No edit can matter in a file that nobody loaded. If something broke, a load may have failed before it was noted.
	if local && r.Observation != nil && r.Observation.Activation != nil || neverLoaded(r, f) && broke(r) == "" {
		return new(false)
	}
	return nil
}

// activatedAt looks for direct evidence that the fault's code ran, or that loading it was tried.
func activatedAt(r *evidence.Record, f *plan.Fault) (at time.Time, ran bool) {
	if f == nil {
		return time.Time{}, false
	}
	if r.Restart != nil && f.Probe != nil {
		for _, hit := range r.Restart.Hits {
			if hit.Slot == f.Probe.Slot {
				return hit.At, true
			}
		}
	}
	if r.Observation == nil {
		return time.Time{}, false
	}
	if activation := r.Observation.Activation; activation != nil && activation.Ran {
		return activation.At, true
	}
	if f.DoesNotCompile {
		for _, group := range r.Observation.Logs {
			if refusesToCompile(group.Example, f) {
				return group.First, true
			}
		}
	}
	return time.Time{}, false
}

func refusesToCompile(entry string, f *plan.Fault) bool {
	mentions := func(text string) bool { return strings.Contains(entry, text) }
	return slices.ContainsFunc(compileErrors, mentions) &&
		slices.ContainsFunc(f.AllEdits(), func(edit fault.Edit) bool { return mentions(path.Base(edit.File)) })
}

// neverLoaded reports whether the probes show that no process loaded the edited file.
func neverLoaded(r *evidence.Record, f *plan.Fault) bool {
	if f == nil {
		return false
	}
	if f.DoesNotCompile {
		return r.Experiment.Reach != nil && r.Experiment.Reach.Never()
	}
	return r.Observation != nil && r.Observation.Activation != nil &&
		!r.Observation.Activation.Loaded && !r.Observation.Activation.Ran
}

func wrongCopy(f *plan.Fault) string {
	return "no watched service loaded " + f.AllEdits()[0].File +
		": the services may import another copy of it (check source_root), or not use it at all"
}

// Unreached judges a fault that was not run because the survey never saw its code run.
func Unreached(f *plan.Fault, findings *evidence.Findings) Judgement {
	j := blank(f)
	j.Verdict, j.Activated = NotActivated, new(false)
	j.Reason = sentence("In the survey %s", wrongCopy(f))
	for file := range f.Changes {
		if len(findings.Loaders[file]) > 0 {
			j.Reason = sentence("The survey never saw %s run, although the file is loaded", place(f))
		}
	}
	return j
}
