package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/report"
)

func TestGate(t *testing.T) {
	night := newRun(2, 1).try(0, 1, lies).try(1, 1)
	night.plan.Faults[1].Expect = []string{"degraded"}
	calm := newRun(2, 1).try(0, 1).try(1, 1)
	half := newRun(2, 1).try(0, 1).try(1, 1, troubled)
	unreached := newRun(2, 1)
	unreached.add(evidence.Survey, reaches())
	limited, stoppedShort := newRun(5, 2).try(0, 1).try(0, 2), newRun(5, 2).try(0, 1)
	limited.plan.Campaign.Limit, stoppedShort.plan.Campaign.Limit = 1, 1
	for _, c := range []struct {
		terms string
		run   *run
		want  string
	}{
		{"explicit-error, persistent", night, ""},
		{"explicit-error,functional-impact", night, "functional-impact: f0"},
		{"silent", night, "silent: f0"},
		{"unexpected", night, "unexpected: f1"},
		{"worse-than=" + calm.export(t), night, ": f0"},
		{"worse-than=" + night.export(t), calm, ""},
		{"worse-than=" + newRun(2, 1).export(t), calm, "no fault has"},
		{"silent", half, "too few"},
		{"silent", newRun(2, 1).try(0, 1), "too few"},
		{"silent", unreached, "too few"},
		{"silent", limited, ""},
		{"silent", stoppedShort, "1 of 2 experiments"},
		{"min-conclusive=50%", half, ""},
		{"min-conclusive=1", half, ""},
		{"inconclusive,min-conclusive=1", half, "inconclusive: f1"},
		{"inconclusive,min-conclusive=1", newRun(2, 1).try(0, 1).try(1, 1, paused), ""},
		{"min-conclusive=3", calm, "too few"},
	} {
		gate, err := report.ParseGate([]string{c.terms})
		if err != nil {
			t.Fatal(err)
		}
		if err := gate.Check(c.run.report()); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.terms, err, c.want)
		}
	}
	if gate, err := report.ParseGate(nil); err != nil || gate.Check(half.report()) != nil {
		t.Error("no terms must accept everything")
	}
}

func TestGateRefusesBadTerms(t *testing.T) {
	for _, term := range []string{"", "crash", "silent=1", "worse-than", "worse-than=" + t.TempDir(), "min-conclusive=0", "min-conclusive=101%", "min-conclusive=x"} {
		if _, err := report.ParseGate([]string{term}); err == nil || !strings.Contains(err.Error(), term) {
			t.Errorf("%q: %v", term, err)
		}
	}
}

func TestCompare(t *testing.T) {
	slow := func(r *evidence.Record) { r.Check.Ended = r.Check.Ended.Add(time.Minute) }
	before := newRun(7, 1).try(0, 1, crashes).try(1, 1).try(2, 1).try(3, 1).try(4, 1, crashes).try(5, 1, crashes)
	after := newRun(7, 1).try(0, 1).try(1, 1, refuses).try(2, 1, slow).try(3, 1).try(4, 1, lies).try(5, 1, troubled).try(6, 1)
	c := report.Compare(before.report(), after.report())
	var changes []string
	for _, change := range c.Changes {
		changes = append(changes, change.Fault+" "+string(change.Direction))
	}
	same(t, changes, []string{"f1 worse", "f4 worse", "f0 better", "f2 changed"})
	same(t, [][]string{c.OnlyBefore, c.OnlyAfter}, [][]string{{"f5"}, {"f6"}})
	for _, format := range report.ComparisonFormats {
		var out strings.Builder
		if err := report.WriteComparison(&out, format, c); err != nil || !strings.Contains(out.String(), "63") {
			t.Errorf("%s lacks the new recovery time: %v\n%s", format, err, &out)
		}
	}
}
