package dashboard_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/testkit/bustest"
	"cimut/services/dashboard"
)

// finished has the results of four faults, of which f0 crashed a service.
func finished(t *testing.T, change func(*plan.Plan)) *stored {
	s := newStored(t, bustest.Start(t), 4, change)
	for i := range 4 {
		s.finish(i == 0)
	}
	return s.serve(dashboard.Options{})
}

func hasLines(t *testing.T, document, path string, lines ...string) {
	t.Helper()
	table := gjson.Get(document, path).String()
	for _, line := range lines {
		if !strings.Contains("\n"+table, "\n"+line+"\n") {
			t.Errorf("%s lacks %q:\n%s", path, line, table)
		}
	}
}

func TestChartsHoldTheRightFigures(t *testing.T) {
	s := finished(t, func(*plan.Plan) {})
	hasLines(t, s.page("figures"), "charts.0.csv", "c0,explicit-error,1,2,0.5,0.095,0.905", "c1,functional-impact,0,2,0,0,0.658")
	hasLines(t, s.page("figures"), "charts.1.csv", "fault,active,starting,inactive,failed\nf0,2,0,0,1\nf2,3,0,0,0")
	hasLines(t, s.page("failures"), "charts.1.csv", "m0 → m0,1,0", "m0 → m1,0,1")
	hasLines(t, s.page("experiment?fault=f0&repeat=1"), "timeline.csv",
		"Mark,inject,1,,\nMark,restart,2,,\nMark,restore,6,,\nMark,restart,7,,",
		"Service status,s0,0,3,active\nService status,s0,3,7,failed\nService status,s0,7,10,active", "Service status,s1,0,10,active",
		"Workload,buy,4,4.5,ok", `"Memory, MiB",s0,2,,100`, `"Memory, MiB",s0,3,,0`, `"CPU, % of one core",s1,9,,9`)
}

func TestServicesShowSumsPerModuleMeansPerProcessAndTheLastRestart(t *testing.T) {
	s := finished(t, func(*plan.Plan) {})
	load := func(mebibytes int64) evidence.Load { return evidence.Load{Memory: new(mebibytes << 20)} }
	for second := range int64(2) {
		s.check(s.bus.PublishSample(t.Context(), evidence.Sample{
			Run: "r1", Target: "lab", Host: "node", At: epoch.Add(time.Duration(second) * time.Second),
			Services: []evidence.ServiceSample{
				{
					Service: service(0), Status: evidence.Active, Load: load(40 + 40*second),
					Processes: []evidence.ProcessSample{{Load: load(10)}, {Load: load(30 + 40*second)}},
				},
				{Service: service(1), Status: evidence.Active, Load: load(6), Processes: []evidence.ProcessSample{{Load: load(6)}}},
				{Service: service(2), Status: evidence.Crashed},
			},
		}))
	}
	page := s.page("services")
	hasLines(t, page, `0.charts.#(title%"Per module: Memory*").csv`, `"Memory, MiB",m0,0,,46`, `"Memory, MiB",m0,1,,86`)
	hasLines(t, page, `0.charts.#(title=="Mean memory per process on node").csv`, "s0,30", "s1,6")
	if got := gjson.Get(page, "0.nodes.0.per_process.memory").Float() / (1 << 20); got < 21.99 || got > 22.01 {
		t.Errorf("the node's mean per process is %v MiB, want 22", got)
	}
	if got := gjson.Get(page, "0.services.2.status").String(); got != "active" {
		t.Errorf("a service that came back after the last sample is %s", got)
	}
}

func TestMarkupAndFormulasStayTextInCharts(t *testing.T) {
	const text = "=1+1</text><script>\"&\x01"
	s := finished(t, func(p *plan.Plan) { p.Faults[0].ID, p.Faults[0].Labels["class"], p.Faults[0].Module = text, text, text })
	charts := gjson.Get(s.page("rates"), "groupings.#.charts|@flatten").Array()
	for _, name := range []string{"overview", "figures", "failures"} {
		charts = append(charts, gjson.Get(s.page(name), "charts").Array()...)
	}
	charts = append(charts, gjson.Get(s.page("experiment?repeat=1&fault="+url.QueryEscape(text)), "timeline"))
	quoted := 0
	for _, chart := range charts {
		for decoder := xml.NewDecoder(strings.NewReader(chart.Get("svg").String())); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			s.check(err)
			if element, ok := token.(xml.StartElement); ok && element.Name.Local == "script" {
				t.Errorf("%s has a script", chart.Get("title"))
			}
		}
		table := chart.Get("csv").String()
		if quoted += strings.Count(table, "'=1+1"); strings.Count(table, "=1+1") != strings.Count(table, "'=1+1") {
			t.Errorf("a formula in:\n%s", table)
		}
	}
	if quoted == 0 {
		t.Error("no chart held the text")
	}
}

// embedded returns the documents of an HTML report.
func (s *stored) embedded(r *dashboard.Results) map[string]string {
	var page strings.Builder
	s.check(r.WriteHTML(s.Context(), &page))
	documents := map[string]string{}
	for _, match := range regexp.MustCompile(`<template id="data-(.*?)">(.*?)</template>`).FindAllStringSubmatch(page.String(), -1) {
		packed, err := base64.StdEncoding.DecodeString(match[2])
		s.check(err)
		reader, err := gzip.NewReader(bytes.NewReader(packed))
		s.check(err)
		content, err := io.ReadAll(reader)
		s.check(err)
		documents[match[1]] = strings.TrimSpace(string(content))
	}
	return documents
}

func TestAReportOfAnExportHoldsWhatTheDashboardServes(t *testing.T) {
	s := finished(t, func(*plan.Plan) {})
	dir := t.TempDir()
	detail := func(key evidence.Key) (evidence.Detail, error) { return s.bus.Detail(t.Context(), key) }
	s.check(archive.Write(dir, archive.Contents{Plan: s.plan, Records: s.records, Detail: detail}))
	exported, err := dashboard.InExport(dir)
	s.check(err)
	documents := s.embedded(exported)
	for _, name := range pages {
		if documents[name] != s.page(name) {
			t.Errorf("%s differs", name)
		}
	}
	if gjson.Get(documents["batch-0"], "0").Raw != s.page("experiment?fault=f0&repeat=1") {
		t.Error("the experiment differs")
	}
	if got := gjson.Get(documents["services"], "0.services.#").Int(); got != 3 {
		t.Errorf("%d services without samples, want the 3 of the last experiment", got)
	}
}

func TestALargeReportKeepsEveryExperimentAndTheTimelinesOfTheHarmful(t *testing.T) {
	const faults = 320
	s := newStored(t, bustest.Start(t), faults, func(*plan.Plan) {})
	for i := range faults {
		s.finish(i == faults-1)
	}
	documents := s.embedded(dashboard.OnBus(s.bus, s.plan, s.records))
	var experiments, timelines int64
	for name, document := range documents {
		if strings.HasPrefix(name, "batch-") {
			experiments += gjson.Get(document, "#").Int()
			timelines += gjson.Get(document, "#.timeline.title|#").Int()
		}
	}
	if last := gjson.Get(documents["batch-6"], `#(fault=="f319").timeline`); experiments != faults || timelines != 300 || !last.Exists() {
		t.Errorf("%d experiments, %d timelines; the harmful one has its own: %v", experiments, timelines, last.Exists())
	}
	if chart := gjson.Get(documents["figures"], "charts.1"); !strings.Contains(chart.Get("note").String(), "30 of 160") || strings.Count(chart.Get("csv").String(), "\n") != 161 {
		t.Errorf("a trimmed chart must say so, and keep every row in its CSV: %s", chart.Get("note"))
	}
}
