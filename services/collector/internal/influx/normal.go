package influx

import (
	"context"

	"cimut/pkg/bus"
	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/verdict"
)

// These keep memory flat, however many campaigns there are and however long they run.
const (
	maxRuns      = 8
	maxFaultFree = 60
)

// normals holds what each run's fault-free attempts have shown so far, by run.
type normals map[string]*learner

type learner struct {
	cursor    uint64
	faultFree []*evidence.Record
	normal    *verdict.Normal
}

// at returns what was normal when the event with this sequence was stored. It reads the stream itself,
// since other collectors may have been given the earlier events.
func (n normals) at(ctx context.Context, b *bus.Bus, run string, sequence uint64) (*verdict.Normal, error) {
	if n[run] == nil {
		if len(n) == maxRuns {
			clear(n)
		}
		n[run] = &learner{}
	}
	l := n[run]
	for l.cursor < sequence {
		e, err := b.Next(ctx, run, event.Finished, &l.cursor)
		if err != nil {
			return nil, err
		}
		if e == nil {
			break
		}
		if e.Record != nil && e.Record.Experiment.Kind != evidence.Fault {
			l.faultFree, l.normal = append(l.faultFree[max(0, len(l.faultFree)+1-maxFaultFree):], e.Record), nil
		}
	}
	if l.normal == nil {
		l.normal = verdict.Learn(l.faultFree)
	}
	return l.normal, nil
}
