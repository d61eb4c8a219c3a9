package verdict_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

func TestVerdictsAndFlags(t *testing.T) {
	type (
		R     = *evidence.Record
		F     = *plan.Fault
		edits = []edit
	)
	const syntaxError = "File \"/opt/nova/compute/api.py\", line 84\nIndentationError: unexpected indent"
	noise := logs(api, "error", "connection reset")
	normal := verdict.Learn(slices.Concat(faultFree(3, noise), faultFree(1, stepEnds(0, evidence.Hang), logs(api, "error", "boom"))))
	for _, c := range []struct {
		name  string
		edits edits
		// want is the verdict, the failure and the flags.
		want, reason string
	}{
		{"harmless", nil, "no-effect", "did run"},
		{"trouble", edits{ends(evidence.Crashed), func(r R, _ F) { r.Troubles = []evidence.Trouble{{Message: "token\nexpired"}} }}, "inconclusive", "token expired"},
		{"missing share", edits{func(r R, _ F) { r.Shares[0].Of = 2 }}, "inconclusive", "1 of"},
		{"not observed", edits{func(r R, _ F) { r.Observation = nil }}, "inconclusive", "observed"},
		{"broke without running", edits{notHit, stepEnds(0, evidence.APIError)}, "inconclusive", "never ran"},
		{"failed", edits{ends(evidence.Crashed), stepEnds(0, evidence.APIError)}, "explicit-error", "n-api on ctl failed"},
		{"inactive", edits{ends(evidence.Inactive)}, "explicit-error", "inactive"},
		{"crash loop", edits{ends(evidence.Starting)}, "explicit-error", "starting"},
		{"relapsed", edits{func(r R, _ F) { r.Restart.Services[0].Relapsed = true }}, "explicit-error", "by itself"},
		{"new invocation", edits{func(r R, _ F) { r.Observation.States[0].Invocation = "z" }}, "explicit-error", "by itself"},
		{"more restarts", edits{func(r R, _ F) { r.Observation.States[0].Restarts = 1 }}, "explicit-error", "by itself"},
		{"slow start", edits{func(r R, _ F) { r.Restart.Services[0].Status = evidence.Starting }}, "no-effect", ""},
		{"our own restart", edits{func(r R, _ F) {
			r.Closing.Changes = []evidence.Change{{Service: api, Status: evidence.Inactive, At: at(5.1)}}
		}}, "no-effect", ""},
		{"active but answering 500", edits{answers500, stepEnds(0, evidence.APIError)}, "functional-impact api-error", "HTTP 500"},
		{"hang", edits{stepEnds(0, evidence.Hang), stepEnds(1, evidence.Skipped)}, "functional-impact hang", "create hung"},
		{"failure only in totals", edits{func(r R, _ F) {
			r.Shares[0].Totals = []evidence.StepTotal{{Name: "list", Results: map[evidence.Result]int{evidence.Hang: 1}}}
		}}, "functional-impact hang", "list"},
		{"silent", edits{stepEnds(0, evidence.WrongResult)}, "functional-impact wrong-result silent", "create"},
		{"late", edits{stepEnds(0, evidence.WrongResult), stepEnds(1, evidence.APIError)}, "functional-impact wrong-result late", "create"},
		{"API error first", edits{stepEnds(0, evidence.APIError), stepEnds(1, evidence.WrongResult)}, "functional-impact api-error", "create"},
		{"5 s in a 3 s step", edits{stepTakes(0, 8)}, "degraded", "8.00 s against 3.00 s"},
		{"1 s in a 10 ms step", edits{stepTakes(1, 1.01)}, "degraded", "step list"},
		{"a stall in a 10 ms step", edits{stepTakes(1, 0.6)}, "no-effect", ""},
		{"slow after a restart", edits{cold, stepTakes(0, 9)}, "no-effect", ""},
		{"slow on another target", edits{stepTakes(0, 9), func(r R, _ F) { r.Experiment.Target = "other" }}, "no-effect", ""},
		{"CPU", edits{func(r R, _ F) { r.Closing.Usage[0].CPUSeconds = new(9.0) }}, "degraded", "CPU"},
		{"CPU while waiting", edits{func(r R, _ F) { r.Closing.Usage[0].CPUSeconds, r.Experiment.IdleSeconds = new(9.0), 60 }}, "no-effect", ""},
		{"memory", edits{func(r R, _ F) { r.Closing.Usage[0].PeakBytes = new(int64(1 << 30)) }}, "degraded", "1024 MiB"},
		{"not reached", edits{notHit, stepTakes(0, 30), logs(neutron, "error", "boom")}, "not-activated", "api.py:84"},
		{"wrong copy", edits{notLoaded}, "not-activated", "another copy"},
		{"wrong copy, not local", edits{notLoaded, notLocal}, "not-activated", "another copy"},
		{"hit at start-up", edits{notHit, func(r R, _ F) { r.Restart.Hits = []evidence.Hit{{Slot: 7}} }}, "no-effect", "did run"},
		{"not local", edits{notHit, notLocal}, "no-effect", "not known"},
		{"not local, and broke", edits{notHit, notLocal, ends(evidence.Crashed)}, "explicit-error", ""},
		{"syntax error logged", edits{uncompiled, notLoaded, logs(api, "error", syntaxError)}, "no-effect logged does-not-compile", "did run"},
		{"syntax error unseen", edits{uncompiled, notLoaded}, "no-effect does-not-compile", "not known"},
		{"syntax error crashes", edits{uncompiled, notLoaded, ends(evidence.Crashed)}, "explicit-error does-not-compile", ""},
		{"uncompiled and surveyed", edits{uncompiled, notLoaded, func(r R, _ F) { r.Experiment.Reach = &evidence.Reach{StartUp: true} }}, "no-effect does-not-compile", "did run"},
		{"noise and warnings", edits{noise, logs(neutron, "warning", "hm")}, "no-effect", ""},
		{"error seen only in a failed control", edits{logs(api, "error", "boom")}, "no-effect logged", ""},
		{"propagated", edits{logs(neutron, "error", "boom")}, "no-effect logged propagated", ""},
		{"module unknown", edits{logs(neutron, "error", "boom"), func(_ R, f F) { f.Module = "" }}, "no-effect logged", ""},
		{"workers", edits{func(r R, _ F) { r.Closing.Usage = []evidence.Usage{{Service: neutron, WorkersReplaced: 1}} }}, "no-effect propagated workers-replaced", ""},
		{"persistent", edits{staysSick}, "no-effect persistent", ""},
		{"sick until restarted", edits{staysSick, switched}, "no-effect", ""},
		{"residue", edits{func(r R, _ F) { r.Check.Residue = []evidence.Resource{{Kind: "port"}} }}, "no-effect residue", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, f := experiment(c.edits...)
			j := verdict.Judge(r, f, normal)
			got := strings.Fields(string(j.Verdict) + " " + string(j.Failure))
			for _, flag := range j.Flags {
				got = append(got, string(flag))
				if j.FlagReasons[flag] == "" {
					t.Errorf("%s has no reason", flag)
				}
			}
			if strings.Join(got, " ") != c.want || !strings.Contains(j.Reason, c.reason) {
				t.Errorf("got %v (%s), want %s (%s)", got, j.Reason, c.want, c.reason)
			}
			if _, is := verdict.Inconclusive(r, f); is != (j.Verdict == verdict.Unknown) {
				t.Errorf("Inconclusive = %v for %s", is, j.Verdict)
			}
		})
	}
}

func TestPassed(t *testing.T) {
	if reason, ok := verdict.Passed(faultFree(1)[0]); !ok {
		t.Error(reason)
	}
	for _, sickness := range []edit{answers500, ends(evidence.Crashed), stepEnds(1, evidence.Hang)} {
		r := faultFree(1, sickness)[0]
		if reason, ok := verdict.Passed(r); ok || reason == "" {
			t.Errorf("Passed = %q, %v", reason, ok)
		}
		if reason, is := verdict.Inconclusive(r, nil); is {
			t.Errorf("a sick fault-free run is inconclusive: %s", reason)
		}
	}
}

func TestTimes(t *testing.T) {
	r, f := experiment(stepEnds(0, evidence.WrongResult), stepEnds(1, evidence.APIError), logs(api, "error", "boom"))
	want := verdict.Times{Activation: new(6.0), Symptom: new(8.0), Detection: new(7.0), Recovery: new(7.0), CheckToError: new(1.01)}
	if diff := cmp.Diff(want, verdict.Judge(r, f, nil).Times); diff != "" {
		t.Error(diff)
	}
}

func TestFailureModeNamesTheException(t *testing.T) {
	for entry, want := range map[string]string{
		"Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'id 12'":                            " (KeyError)",
		"ERROR nova.api Traceback:\nERROR nova.api nova.exception.NoValidHost: None found\nERROR nova.api ": " (NoValidHost)",
		"Failed: no traceback": "",
	} {
		r, f := experiment(stepEnds(0, evidence.APIError), logs(api, "error", entry))
		if got := verdict.Judge(r, f, nil).FailureMode; got != "api-error at create"+want {
			t.Errorf("%q gives %q", entry, got)
		}
	}
}
