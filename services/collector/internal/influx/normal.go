package influx

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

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
type normals struct{ *lru.Cache[string, *learner] }

func newNormals() normals {
	learners, _ := lru.New[string, *learner](maxRuns) // the size is valid
	return normals{learners}
}

type learner struct {
	cursor    uint64
	faultFree []*evidence.Record
	normal    *verdict.Normal
}

// at returns what was normal when the event with this sequence was stored. It reads the stream itself,
// since other collectors may have been given the earlier events.
func (n normals) at(ctx context.Context, b *bus.Bus, run string, sequence uint64) (*verdict.Normal, error) {
	l, known := n.Get(run)
	if !known {
		l = &learner{}
		n.Add(run, l)
	}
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
