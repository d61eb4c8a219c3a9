package view

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/plot/plotter"

	"cimut/pkg/evidence"
	"cimut/services/dashboard/internal/chart"
)

const (
	mebibyte = 1 << 20
	// With more services than maxServiceLines, a line is the sum over a module.
	maxServiceLines = 5
)

// namer adds the host to a name only where there are several hosts.
func namer(all []evidence.Series) func(name, host string) string {
	several := slices.ContainsFunc(all, func(s evidence.Series) bool { return s.Host != all[0].Host })
	return func(name, host string) string {
		if several {
			return name + " on " + host
		}
		return name
	}
}

// statusBands lets each status last until the next one was seen.
func statusBands(all []evidence.Series, end float64) chart.Bands {
	bands := chart.Bands{Title: "Service status"}
	name := namer(all)
	for _, s := range all {
		var spans []chart.Span
		for i, status := range s.Status {
			if i > 0 && status == s.Status[i-1] {
				continue
			}
			from := max(0, s.Seconds[i])
			if i > 0 {
				spans[len(spans)-1].To = from
			}
			spans = append(spans, chart.Span{From: from, To: max(from, end), Style: style(status), Quiet: status == evidence.Active})
		}
		if len(spans) > 0 {
			bands.Rows = append(bands.Rows, chart.Band{Name: name(s.Name, s.Host), Spans: spans})
		}
	}
	return bands
}

func loadPanels(all []evidence.Series, byModule bool) []chart.Panel {
	return []chart.Panel{
		{Title: "CPU, % of one core", Lines: lines(all, byModule, 1, func(s evidence.Series) []*float64 { return s.CPU })},
		{Title: "Memory, MiB", Lines: lines(all, byModule, mebibyte, func(s evidence.Series) []*int64 { return s.Memory })},
	}
}

// lines sums within a host only, since hosts are sampled at different moments. A service that is down uses nothing.
func lines[T int64 | float64](all []evidence.Series, byModule bool, unit float64, values func(evidence.Series) []*T) (result []chart.Line) {
	name := namer(all)
	type moment struct {
		host    string
		seconds float64
	}
	// Some points tell only a status.
	measured := map[moment]bool{}
	for _, s := range all {
		for i, value := range values(s) {
			if value != nil {
				measured[moment{s.Host, s.Seconds[i]}] = true
			}
		}
	}
	sums, members := map[string]map[float64]float64{}, map[string]int{}
	for _, s := range all {
		line := name(s.Name, s.Host)
		if byModule && s.Module != "" {
			line = name(s.Module, s.Host)
		}
		if members[line]++; sums[line] == nil {
			sums[line] = map[float64]float64{}
		}
		for i, value := range values(s) {
			switch {
			case s.Seconds[i] < 0 || !measured[moment{s.Host, s.Seconds[i]}]:
			case value != nil:
				sums[line][s.Seconds[i]] += float64(*value) / unit
			case s.Status[i] == evidence.Crashed || s.Status[i] == evidence.Inactive:
				sums[line][s.Seconds[i]] += 0
			}
		}
	}
	// The largest module comes first, and so gets the solid line.
	bySize := func(a, b string) int { return cmp.Or(members[b]-members[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(sums), bySize) {
		line := chart.Line{Name: name}
		for _, seconds := range slices.Sorted(maps.Keys(sums[name])) {
			line.Points = append(line.Points, plotter.XY{X: seconds, Y: sums[name][seconds]})
		}
		if len(line.Points) > 0 {
			result = append(result, line)
		}
	}
	return result
}
