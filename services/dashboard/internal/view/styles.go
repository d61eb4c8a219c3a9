package view

import (
	"net/url"
	"strconv"

	"cimut/pkg/evidence"
	"cimut/pkg/report"
	"cimut/pkg/verdict"
	"cimut/services/dashboard/internal/chart"
)

type look struct {
	Tone  string `json:"tone"`
	Glyph string `json:"glyph"`
}

// Looks holds the tone and the glyph of each verdict, status and step result, for the charts and the page alike.
var Looks = map[string]look{
	string(verdict.ExplicitError):    {"red", "✕"},
	string(verdict.FunctionalImpact): {"orange", "▲"},
	string(verdict.Degraded):         {"violet", "▼"},
	string(verdict.NotActivated):     {"grey", "○"},
	string(verdict.NoEffect):         {"green", "●"},
	string(verdict.Unknown):          {"blue", "?"},
	string(evidence.Active):          {"green", "●"},
	string(evidence.Starting):        {"orange", "►"},
	string(evidence.Inactive):        {"grey", "■"},
	string(evidence.Crashed):         {"red", "✕"},
	string(evidence.OK):              {"green", "●"},
	string(evidence.APIError):        {"red", "✕"},
	string(evidence.Hang):            {"violet", "■"},
	string(evidence.WrongResult):     {"orange", "▲"},
	string(evidence.Skipped):         {"grey", "○"},
}

func style[T ~string](name T) chart.Style {
	found := Looks[string(name)]
	return chart.Style{Name: string(name), Tone: found.Tone, Glyph: found.Glyph}
}

func styles[T ~string](names []T) (result []chart.Style) {
	for _, name := range names {
		result = append(result, style(name))
	}
	return result
}

func plain(name string) []chart.Style { return []chart.Style{{Name: name, Tone: "blue"}} }

// listLink leads to the experiments that match filters, given as names and values in turn.
func listLink(r *report.Report, filters ...string) string {
	query := url.Values{}
	for i := 0; i < len(filters); i += 2 {
		query.Set(filters[i], filters[i+1])
	}
	return "#/" + r.Run + "/experiments?" + query.Encode()
}

func experimentLink(r *report.Report, e *report.Entry) string {
	return "#/" + r.Run + "/experiment?" + url.Values{"fault": {e.Fault}, "repeat": {strconv.Itoa(e.Repeat)}}.Encode()
}
