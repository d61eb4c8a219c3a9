// Package closing sums up the samples of one attempt.
package closing

import (
	"slices"
	"time"

	"cimut/pkg/evidence"
)

// point is one service at one moment.
type point struct {
	at time.Time
	evidence.ServiceSample
}

// Close sums up an attempt. The samples may begin before it, and any part of the record may be missing.
func Close(record *evidence.Record, services []evidence.Service, samples []evidence.Sample) (evidence.Closing, evidence.Detail) {
	sampled := map[evidence.Service][]point{}
	for _, sample := range samples {
		for _, service := range sample.Services {
			sampled[service.Service] = append(sampled[service.Service], point{sample.At, service})
		}
	}
	var closing evidence.Closing
	var detail evidence.Detail
	for _, service := range services {
		points := sampled[service]
		slices.SortStableFunc(points, byTime)
		history := history(record, service, points)
		closing.Changes = append(closing.Changes, changes(record, history)...)
		if usage, ok := usage(record, service, points); ok {
			closing.Usage = append(closing.Usage, usage)
		}
		if len(history) > 0 {
			detail.Series = append(detail.Series, series(record.Started, service, history, maxDetailPoints/len(services)))
		}
	}
	slices.SortStableFunc(closing.Changes, func(a, b evidence.Change) int { return a.At.Compare(b.At) })
	return closing, detail
}

func byTime(a, b point) int { return a.at.Compare(b.at) }

// history is a service's samples since the attempt started, with the states that the record itself holds:
// a short attempt may fall between two samples.
func history(record *evidence.Record, service evidence.Service, points []point) []point {
	history := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return p.at.Before(record.Started) })
	add := func(at time.Time, state evidence.State) {
		if state.Service != service || slices.ContainsFunc(history, func(p point) bool { return p.at.Equal(at) }) {
			return
		}
		history = append(history, point{at, evidence.ServiceSample{State: state}})
	}
	for _, restart := range []*evidence.Restart{record.Restart, record.Recovery} {
		if restart != nil {
			for _, readiness := range restart.Services {
				add(restart.Ended, readiness.State)
			}
		}
	}
	if record.Observation != nil {
		for _, state := range record.Observation.States {
			add(record.Observation.At, state)
		}
	}
	slices.SortStableFunc(history, byTime)
	return history
}

// maxChanges bounds the changes of one service in a long crash loop. The first ones and the last are kept.
const maxChanges = 40

// changes takes every service to be active when the attempt starts, since its health was just proven.
func changes(record *evidence.Record, history []point) []evidence.Change {
	var changes []evidence.Change
	last := evidence.State{Status: evidence.Active}
	over := map[string]bool{}
	for _, p := range history {
		// A sample taken during a restart may still tell of a start that the record knows to be over.
		if over[p.Invocation] {
			continue
		}
		anew := p.Invocation != "" && last.Invocation != "" && p.Invocation != last.Invocation
		if anew {
			over[last.Invocation] = true
		}
		injected := record.Injection == nil || !p.at.Before(record.Injection.At)
		if injected && (anew || p.Status != last.Status) {
			changes = append(changes[:min(len(changes), maxChanges-1)], evidence.Change{State: p.State, At: p.at})
		}
		last = p.State
	}
	return changes
}
