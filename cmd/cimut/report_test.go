package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/archive"
	"cimut/pkg/campaign"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// storeOneResult stores a campaign of one fault, whose only step ended as given.
func storeOneResult(t *testing.T, dataDir, name string, result evidence.Result) evidence.Key {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	b, closeBus, err := (&globals{dataDirFlag: dataDir}).openBus(t.Context())
	check(err)
	defer closeBus()
	p := &plan.Plan{Run: "run-" + name, Campaign: campaign.Campaign{Name: name}, Faults: []plan.Fault{{ID: "f1"}}}
	_, err = b.Submit(t.Context(), p, p.Provenance.Created)
	check(err)
	key := evidence.Key{Run: p.Run, Experiment: "e1", Attempt: 1}
	var attempt event.Attempt
	for _, e := range []event.Event{
		{Kind: event.Started, Experiment: &evidence.Experiment{Key: key, Kind: evidence.Fault, Fault: "f1", Repeat: 1}},
		{Kind: event.Injected, Injection: &evidence.Injection{}},
		{Kind: event.Restarted, Restart: &evidence.Restart{}},
		{Kind: event.Offered, Share: &evidence.Share{Of: 1}},
		{Kind: event.Exercised, Share: &evidence.Share{Of: 1, Steps: []evidence.Step{{Name: "buy", Result: result}}}},
		{Kind: event.Observed, Observation: &evidence.Observation{}},
		{Kind: event.Reverted, Reversion: &evidence.Reversion{}},
		{Kind: event.Recovered, Restart: &evidence.Restart{}},
		{Kind: event.Checked, Check: &evidence.Check{Healthy: true}},
		{Kind: event.Finished, Closing: &evidence.Closing{}},
	} {
		e.Key = key
		check(b.Publish(t.Context(), &attempt, e))
	}
	check(b.PutDetail(t.Context(), key, evidence.Detail{Series: []evidence.Series{{Name: "api"}}}))
	return key
}

func TestReportExportAndCompare(t *testing.T) {
	t.Setenv("NATS_URL", "")
	t.Chdir(t.TempDir())
	dataDir := t.TempDir()
	key := storeOneResult(t, dataDir, "before", evidence.OK)
	storeOneResult(t, dataDir, "after", evidence.Hang)
	for _, c := range []struct {
		args   string
		code   exit.Code
		output string
	}{
		{"export before monday", exit.Done, ""},
		{"export before after", exit.Done, ""},
		{"export before .", exit.Usage, ""},
		{"report before -o out", exit.Done, "Campaign before"},
		{"report monday --format json -o out", exit.Done, `"campaign": "before"`},
		{"report after --format json -o out", exit.Done, `"campaign": "after"`},
		{"report ./after --format json -o out", exit.Done, `"campaign": "before"`},
		{"report after --format csv -o out --fail-on worse-than=monday", exit.Gate, "functional-impact,hang"},
		{"report before --format junit -o out --fail-on functional-impact", exit.Done, `failures="0"`},
		{"compare monday after --format json -o out", exit.Done, `"direction": "worse"`},
		{"report before -o out.html", exit.Done, "<!doctype html>"},
		{"report before -o out.csv", exit.Done, "fault,repeat,"},
		{"report before -o out.csv --format json", exit.Done, `"campaign": "before"`},
		{"compare before after -o other.csv", exit.Usage, ""},
		{"pause --influx-url localhost:8086", exit.Usage, ""},
		{"report nothing", exit.Usage, ""},
		{"report ./nothing", exit.Usage, ""},
		{"report --format pdf", exit.Usage, ""},
		{"report --fail-on crash", exit.Usage, ""},
	} {
		err := execute(t.Context(), append(strings.Fields(c.args), "--data-dir", dataDir))
		output, _ := os.ReadFile(regexp.MustCompile(`\bout[.\w]*`).FindString(c.args))
		if exit.Of(err) != c.code || !strings.Contains(string(output), c.output) {
			t.Errorf("%s: exit %d (%v), want %d and %q in:\n%s", c.args, exit.Of(err), err, c.code, c.output, output)
		}
	}
	if details, err := archive.ReadDetails("monday"); err != nil || len(details[key].Series) != 1 {
		t.Errorf("the export lacks the samples: %v, %v", details, err)
	}
	if _, err := os.Stat(filepath.Join("monday", "experiments.csv")); err != nil {
		t.Error(err)
	}
}
