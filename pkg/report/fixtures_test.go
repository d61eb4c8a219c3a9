package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/report"
)

// run builds up a plan and its records. Each attempt takes 10 seconds.
type run struct {
	plan    *plan.Plan
	records []*evidence.Record
}

type edit = func(*evidence.Record)

// newRun has the faults f0, f1 and so on.
func newRun(faults, repeats int) *run {
	p := &plan.Plan{Run: "r1", Campaign: campaign.Campaign{Name: "shop", Repeats: repeats}}
	for i := range faults {
		p.Faults = append(p.Faults, plan.Fault{
			ID: fmt.Sprint("f", i), File: fmt.Sprintf("shop/m%d.py", i/10), Line: i + 1,
			Function: fmt.Sprint("fn", i/2), Operator: "drop-call", Labels: map[string]string{"class": fmt.Sprint("c", i%2)},
			Module: "shop", Probe: &plan.Probe{Slot: i, Local: true}, Diff: "-a\n+b\n",
		})
	}
	return &run{plan: p}
}

func (r *run) add(kind evidence.Kind, edits ...edit) *evidence.Record {
	start := time.Unix(1_800_000_000+10*int64(len(r.records)), 0).UTC()
	record := &evidence.Record{
		Experiment: evidence.Experiment{Key: evidence.Key{Run: "r1", Experiment: fmt.Sprint("e", len(r.records)), Attempt: 1}, Kind: kind, Target: "lab"},
		Started:    start, Finished: start.Add(10 * time.Second),
		Injection:   &evidence.Injection{At: start},
		Shares:      []evidence.Share{{Of: 1, Clients: 1, Steps: []evidence.Step{{Name: "buy", Began: start, Seconds: 0.3, Result: evidence.OK}}}},
		Observation: &evidence.Observation{At: start.Add(time.Second), States: []evidence.State{{Host: "h", Name: "api", Module: "shop", Status: evidence.Active}}},
		Reversion:   &evidence.Reversion{At: start.Add(2 * time.Second), Restart: evidence.Scope{Level: evidence.LevelNone}},
		Check:       &evidence.Check{Ended: start.Add(5 * time.Second), Healthy: true},
	}
	for _, change := range edits {
		change(record)
	}
	r.records = append(r.records, record)
	return record
}

func (r *run) try(index, repeat int, edits ...edit) *run {
	e := &r.add(evidence.Fault, edits...).Experiment
	e.Fault, e.Repeat, e.Mode = r.plan.Faults[index].ID, repeat, evidence.ModeSwitch
	return r
}

func (r *run) report() *report.Report { return report.Build(r.plan, r.records) }

func (r *run) export(t *testing.T) string {
	dir := t.TempDir()
	none := func(evidence.Key) (evidence.Detail, error) { return evidence.Detail{}, nil }
	if err := archive.Write(dir, archive.Contents{Plan: r.plan, Records: r.records, Detail: none}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func written(t *testing.T, format string, r *report.Report) string {
	var out strings.Builder
	if err := report.Write(&out, format, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func crashes(r *evidence.Record)    { r.Observation.States[0].Status = evidence.Crashed }
func refuses(r *evidence.Record)    { r.Shares[0].Steps[0].Result = evidence.APIError }
func lies(r *evidence.Record)       { r.Shares[0].Steps[0].Result = evidence.WrongResult }
func sick(r *evidence.Record)       { r.Check.Healthy = false }
func crossCheck(r *evidence.Record) { r.Experiment.CrossCheck = true }
func troubled(r *evidence.Record)   { r.Troubles = []evidence.Trouble{{Cause: evidence.Failed}} }

func paused(r *evidence.Record) {
	r.Observation, r.Troubles = nil, []evidence.Trouble{{Cause: evidence.Interrupted}}
}

func unreachable(r *evidence.Record) {
	r.Observation, r.Troubles = nil, []evidence.Trouble{{Cause: evidence.Unreachable, Message: "connection lost"}}
}

func spreads(r *evidence.Record) {
	r.Observation.Logs = []evidence.LogGroup{{
		Host: "h", Name: "db", Module: "store", Level: "error", Signature: "KeyError",
		Example: "Traceback (most recent call last):\n" + strings.Repeat("  File \"/srv/shop/store.py\", line 12, in get\n", 40) + "KeyError: 3",
	}}
}

func reaches(slots ...int) edit {
	return func(r *evidence.Record) {
		r.Observation.Findings = &evidence.Findings{Reached: map[int]evidence.Reach{}}
		for _, slot := range slots {
			r.Observation.Findings.Reached[slot] = evidence.Reach{Step: "buy"}
		}
	}
}
