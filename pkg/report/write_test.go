package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"strings"
	"testing"

	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/report"
)

func TestJSONKeepsItsPromisedNames(t *testing.T) {
	var got struct {
		Campaign    string
		Experiments []map[string]any
	}
	if err := json.Unmarshal([]byte(written(t, "json", newRun(2, 1).try(0, 1, refuses).try(1, 1, crashes).report())), &got); err != nil {
		t.Fatal(err)
	}
	same(t, got.Campaign, "shop")
	for key, want := range map[string]any{
		"fault": "f0", "repeat": 1.0, "target": "lab", "verdict": "functional-impact", "failure": "api-error",
		"activated": nil, "flags": []any{}, "services_down": []any{}, "mode": "switch",
	} {
		value, present := got.Experiments[0][key]
		same(t, []any{key, value, present}, []any{key, want, true})
	}
	step := got.Experiments[0]["steps"].([]any)[0].(map[string]any)
	down := got.Experiments[1]["services_down"].([]any)[0].(map[string]any)
	same(t, []any{step["name"], step["result"], step["seconds"], down["host"], down["service"]}, []any{"buy", "api-error", 0.3, "h", "api"})
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = " =1+1 <b>[x](y)|\x1b[2J\u009b\u202e\n]]>\xff"
	run := newRun(2, 1)
	run.plan.Campaign.Name, run.plan.Faults[0].ID = hostile, hostile
	run.plan.Faults[0].Labels = map[string]string{hostile: "@SUM(A1)"}
	r := run.try(0, 1, refuses, func(r *evidence.Record) { r.Shares[0].Steps[0].Message = hostile }).try(1, 1).report()
	for format, forbidden := range map[string][]string{"table": nil, "csv": nil, "markdown": {"<b>", "[x]", ")|"}} {
		text := written(t, format, r)
		for _, bad := range append(forbidden, "\x1b", "\u009b", "\u202e", "\n]]") {
			if strings.Contains(text, bad) || !strings.Contains(text, "=1+1") {
				t.Errorf("%s holds %q, or lost the text:\n%s", format, bad, text)
			}
		}
	}
	rows, err := csv.NewReader(strings.NewReader(written(t, "csv", r))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	same(t, []string{rows[1][0][:3], rows[1][len(rows[1])-2]}, []string{"' =", "'@SUM(A1)"})
	if err := xml.Unmarshal([]byte(written(t, "junit", r)), &struct{}{}); err != nil {
		t.Error(err)
	}
}

func TestTheScreenLeavesOutTablesThatSayLittle(t *testing.T) {
	titles := func(format string, faults int) []string {
		run := newRun(faults, 1).try(0, 1, crashes)
		for i := 1; i < faults; i++ {
			run.try(i, 1, refuses)
		}
		return regexp.MustCompile(`Failure modes|Rates by \w+`).FindAllString(written(t, format, run.report()), -1)
	}
	same(t, titles("table", 2), nil)
	same(t, titles("markdown", 2), []string{"Failure modes", "Rates by class"})
	same(t, titles("table", 12), []string{"Failure modes", "Rates by class"})
	same(t, titles("markdown", 12), []string{"Failure modes", "Rates by file", "Rates by class"})
}

func TestJUnitFailsOnSurprises(t *testing.T) {
	run := newRun(6, 1).try(0, 1, crashes).try(1, 1, crashes).try(2, 1).try(3, 1, troubled).try(4, 1)
	run.plan.Faults[1].Expect, run.plan.Faults[2].Expect = []string{"explicit-error"}, []string{"explicit-error"}
	if text := written(t, "junit", run.report()); !strings.Contains(text, `tests="6" failures="2" errors="1" skipped="1"`) {
		t.Error(text)
	}
}

func TestEveryFormatTakesAnEmptyRun(t *testing.T) {
	for _, format := range report.Formats {
		if written(t, format, newRun(0, 0).report()) == "" {
			t.Errorf("%s is empty", format)
		}
	}
	if err := report.Write(io.Discard, "pdf", newRun(0, 0).report()); err == nil {
		t.Error("pdf was accepted")
	}
}

func TestAnExportIsJudgedAlike(t *testing.T) {
	run := large(30)
	p, records, err := archive.Read(run.export(t))
	if err != nil {
		t.Fatal(err)
	}
	same(t, written(t, "json", report.Build(p, records)), written(t, "json", run.report()))
}

// large has 20 services and 10 steps in each experiment, and a traceback in every other.
func large(experiments int) *run {
	widen := func(r *evidence.Record) {
		r.Restart, r.Closing = &evidence.Restart{}, &evidence.Closing{}
		for i := range 19 {
			state := r.Observation.States[0]
			state.Name += string(rune('a' + i))
			r.Observation.States = append(r.Observation.States, state)
			r.Restart.Services = append(r.Restart.Services, evidence.Readiness{State: state, Ready: true})
			r.Closing.Usage = append(r.Closing.Usage, evidence.Usage{Service: state.Service, CPUSeconds: new(0.1), PeakBytes: new(int64(1 << 27))})
		}
		for i := range 9 {
			step := r.Shares[0].Steps[0]
			step.Name += string(rune('a' + i))
			r.Shares[0].Steps = append(r.Shares[0].Steps, step)
		}
		r.Check.Steps = r.Shares[0].Steps
	}
	run := newRun(experiments, 1)
	outcomes := [][]edit{{widen}, {widen, refuses, spreads}, {widen, lies}, {widen, crashes, spreads}}
	for i := range experiments {
		if i%20 == 0 {
			run.add(evidence.Control, widen)
		}
		run.try(i, 1, outcomes[i%len(outcomes)]...)
	}
	return run
}

// BenchmarkReport judges and writes 10,000 experiments, which may take 5 seconds.
func BenchmarkReport(b *testing.B) {
	run := large(10_000)
	for _, format := range report.Formats {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := report.Write(io.Discard, format, run.report()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
