package report_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/report"
	"cimut/pkg/verdict"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func outcomes(r *report.Report) (lines []string) {
	for _, e := range r.Experiments {
		lines = append(lines, fmt.Sprint(e.Fault, " ", e.Verdict, " ", e.Flags))
	}
	return lines
}

func TestLastAttemptCountsOnce(t *testing.T) {
	r := newRun(4, 2).try(1, 1, troubled).try(1, 1, refuses).try(1, 2).try(0, 1, crashes).try(0, 2, troubled).try(2, 1, troubled).report()
	same(t, outcomes(r), []string{"f0 explicit-error []", "f0 inconclusive []", "f1 functional-impact [flaky]", "f1 no-effect [flaky]", "f2 inconclusive []"})
	s := r.Summary
	same(t, []int{s.Planned, s.Pending, s.Retried, s.Overall.Faults}, []int{8, 3, 1, 2})
	same(t, []float64{s.Overall.Harmful.Share, s.Seconds, s.PerHour}, []float64{0.75, 60, 180})
	same(t, r.Faults[1].Verdict, verdict.FunctionalImpact)
}

func TestAnExperimentThatWasCutOffIsPendingWhileItWillBeRunAgain(t *testing.T) {
	run := newRun(3, 1).try(0, 1, paused).try(0, 1).try(1, 1, troubled).try(1, 1, paused)
	run.add(evidence.Control, paused)
	for range evidence.MaxInterruptions - 1 {
		run.try(2, 1, paused)
	}
	r := run.report()
	same(t, outcomes(r), []string{"f0 no-effect []"})
	same(t, []int{r.Summary.Pending, r.Summary.FaultFree.Runs}, []int{2, 0})
	same(t, outcomes(run.try(2, 1, paused).report()), []string{"f0 no-effect []", "f2 inconclusive []"})
}

func TestSurveyDecidesUnreachedFaults(t *testing.T) {
	run := newRun(5, 1)
	run.plan.Faults[4].Probe.Local = false
	run.add(evidence.Survey, reaches(), troubled)
	run.add(evidence.Survey, reaches(), refuses)
	run.add(evidence.Survey, reaches(0))
	r := run.report()
	same(t, outcomes(r), []string{"f1 not-activated []", "f2 not-activated []", "f3 not-activated []"})
	same(t, r.Experiments[0].Mode, evidence.ModeSurvey)
	same(t, r.Missed, []report.Function{{File: "shop/m0.py", Name: "fn1", Faults: 2}, {File: "shop/m0.py", Name: "fn2", Faults: 1}})
	run.plan.Campaign.Survey.RunUnreached = true
	same(t, run.report().Summary.Pending, 5)
}

func TestLockoutIsTheFaultsOnlyIfTheTargetComesBack(t *testing.T) {
	run := newRun(3, 1).try(0, 1).try(1, 1, unreachable).try(1, 1, unreachable)
	same(t, outcomes(run.report())[1], "f1 inconclusive []")
	run.try(2, 1, unreachable).add(evidence.Recovery)
	same(t, outcomes(run.report())[1:], []string{"f1 functional-impact []", "f2 inconclusive []"})
}

func TestAPauseDoesNotHideALockout(t *testing.T) {
	run := newRun(1, 1).try(0, 1, paused)
	run.add(evidence.Recovery)
	same(t, outcomes(run.try(0, 1, unreachable).try(0, 1, paused).try(0, 1, unreachable).report()), []string{"f0 inconclusive []"})
	run.add(evidence.Recovery)
	same(t, outcomes(run.report()), []string{"f0 functional-impact []"})
}

func TestAQuotaIsTheFaultsOnlyIfItGoesWithTheFault(t *testing.T) {
	overQuota := func(r *evidence.Record) {
		r.Observation, r.Check, r.Troubles = nil, nil, []evidence.Trouble{{Cause: evidence.OverQuota, Message: "Quota exceeded for cores"}}
	}
	lifted := func(r *evidence.Record) {
		r.Check = &evidence.Check{Healthy: true, Steps: []evidence.Step{{Result: evidence.OK}}}
	}
	same(t, outcomes(newRun(1, 1).try(0, 1, overQuota).try(0, 1, overQuota).report()), []string{"f0 inconclusive []"})
	same(t, outcomes(newRun(1, 1).try(0, 1, unreachable).try(0, 1, overQuota, lifted).report()), []string{"f0 inconclusive []"})
	e := newRun(1, 1).try(0, 1, overQuota, lifted).try(0, 1, overQuota, lifted).report().Experiments[0]
	same(t, []string{string(e.Verdict), string(e.Failure), e.FailureMode}, []string{"functional-impact", "api-error", "quota exceeded"})
}

func TestRecoveryDecidesWhetherASwitchedFaultPersists(t *testing.T) {
	run := newRun(3, 1).try(0, 1, refuses, sick)
	run.add(evidence.Recovery, sick, func(r *evidence.Record) { r.Experiment.Target = "other" })
	run.add(evidence.Recovery)
	run.try(1, 1, refuses, sick).add(evidence.Recovery, sick)
	run.add(evidence.Recovery)
	run.try(2, 1).add(evidence.Recovery, sick)
	r := run.report()
	same(t, outcomes(r), []string{"f0 functional-impact []", "f1 functional-impact [persistent]", "f2 no-effect []"})
	same(t, *r.Experiments[1].Times.Recovery, 23.0)
}

func TestCrossChecksAreNotEntries(t *testing.T) {
	r := newRun(2, 1).try(0, 1).try(0, 1, crossCheck, crashes).try(1, 1).try(1, 1, crossCheck, troubled).try(1, 1, crossCheck).report()
	same(t, outcomes(r), []string{"f0 no-effect []", "f1 no-effect []"})
	same(t, []int{len(r.CrossChecks), r.Summary.Disagreements}, []int{2, 1})
	same(t, r.CrossChecks[0].Edited, verdict.ExplicitError)
}

func TestRepeatsDoNotNarrowTheInterval(t *testing.T) {
	run := newRun(10, 5)
	for i := range 50 {
		if run.try(i/5, i%5+1); i/5 < 2 {
			crashes(run.records[i])
		}
	}
	// Wilson's interval for 2 of 10.
	if rate := run.report().Summary.Overall.Harmful; math.Abs(rate.Low-0.0567) > 1e-4 || math.Abs(rate.High-0.5098) > 1e-4 {
		t.Errorf("%+v", rate)
	}
}

func TestGroupsModesAndPropagation(t *testing.T) {
	r := newRun(4, 1).try(0, 1, refuses, spreads).try(1, 1, crashes).try(2, 1, refuses, spreads).try(3, 1).report()
	shares := map[string]float64{}
	for _, g := range r.Rates {
		shares[g.By+"="+g.Value] = g.Harmful.Share
	}
	same(t, shares, map[string]float64{"label:class=c0": 1, "label:class=c1": 0.5, "module=shop": 0.75, "operator=drop-call": 0.75, "file=shop/m0.py": 0.75})
	same(t, append(r.FailureModes[0].Faults, r.FailureModes[0].Name), []string{"f0", "f2", "api-error at buy (KeyError)"})
	same(t, r.Propagation, []report.Spread{{From: "shop", To: "shop", Faults: []string{"f1"}, Of: 4}, {From: "shop", To: "store", Faults: []string{"f0", "f2"}, Of: 4}})
}

func TestOnlyAShuffledPartIsARandomSample(t *testing.T) {
	for order, want := range map[campaign.Order]bool{campaign.OrderNovel: false, campaign.OrderListed: false, campaign.OrderShuffle: true} {
		run := newRun(2, 1).try(0, 1)
		run.plan.Campaign.Order = order
		same(t, run.report().Summary.RandomSample, want)
		same(t, run.try(1, 1).report().Summary.RandomSample, true)
	}
}

func TestAControlIsNotJudgedByItself(t *testing.T) {
	run := newRun(1, 1)
	for range 3 {
		run.add(evidence.Baseline)
	}
	run.add(evidence.Control, spreads)
	same(t, run.report().Summary.FaultFree, report.FaultFree{
		Runs: 4, Verdicts: map[verdict.Verdict]int{verdict.NoEffect: 4}, Flags: map[verdict.Flag]int{verdict.Logged: 1},
	})
}

func TestCountsAlwaysAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run, tried := newRun(4, 2), map[int]bool{}
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 7)).Draw(t, "attempts") {
			tried[n] = true
			run.try(n/2, n%2+1, rapid.SampledFrom([]edit{crashes, refuses, lies, sick, troubled, unreachable, spreads}).Draw(t, "outcome"))
		}
		s := run.report().Summary
		entries, faults := 0, 0.0
		for v, n := range s.Verdicts {
			entries += n
			faults += s.Overall.Verdicts[v].Count
		}
		if entries != len(tried) || s.Pending != 8-len(tried) || faults != float64(s.Overall.Faults) {
			t.Fatalf("%d tried: %+v", len(tried), s)
		}
	})
}
