package event

import (
	"fmt"
	"slices"
	"time"

	"cimut/pkg/evidence"
)

// Attempt is the fold of one attempt's events. The zero value is an attempt that has not started.
type Attempt struct {
	Record evidence.Record
	// Stage is the last event that moved the attempt on. It stays Restarted while shares are offered and run.
	Stage Kind
	// Sequence is the stream sequence of the last event.
	Sequence uint64

	offers []int
	claims []string
	ids    []string
}

// Task names the work that answering an event is.
func Task(e Event) string {
	if e.Kind == Offered {
		return fmt.Sprintf("%s %d", e.Kind, e.Share.Index)
	}
	return string(e.Kind)
}

// Injecting reports whether the attempt can still be aborted: its fault may be in, and is not yet observed.
func (a *Attempt) Injecting() bool {
	return a.Stage == Started || a.Stage == Injected || a.Stage == Restarted
}

// Exercised reports whether every share of the workload is in.
func (a *Attempt) Exercised() bool {
	shares := a.Record.Shares
	return len(shares) > 0 && len(shares) == shares[0].Of
}

// Holds reports whether this very event is part of the attempt.
func (a *Attempt) Holds(e Event) bool { return slices.Contains(a.ids, e.ID) }

// Awaits reports whether an event of the attempt still needs its answer.
func (a *Attempt) Awaits(e Event) bool {
	switch e.Kind {
	case Offered:
		return a.Stage == Restarted && !a.hasShare(e.Share.Index)
	case Exercised:
		// Only the last share to come in is answered.
		return a.Stage == Restarted && a.Exercised() && a.Record.Shares[len(a.Record.Shares)-1].Index == e.Share.Index
	case Restarted:
		return a.Stage == Restarted && !a.Exercised()
	default:
		return a.Stage == e.Kind
	}
}

// Accepts reports whether an event may come next. This is what makes each event happen once, and drops stale ones.
func (a *Attempt) Accepts(e Event) bool {
	switch e.Kind {
	case Started:
		return a.Stage == ""
	case Claimed:
		return a.Injecting() && !slices.Contains(a.claims, e.Claim)
	case Aborted:
		return a.Injecting()
	case Offered:
		return a.Stage == Restarted && !slices.Contains(a.offers, e.Share.Index)
	case Exercised:
		return a.Stage == Restarted && slices.Contains(a.offers, e.Share.Index) && !a.hasShare(e.Share.Index)
	case Observed:
		return a.Stage == Restarted && a.Exercised()
	default:
		return Table[a.Stage].Answer == e.Kind
	}
}

// Apply folds in an event that the attempt accepts.
func (a *Attempt) Apply(e Event, sequence uint64) {
	a.Sequence = sequence
	a.ids = append(a.ids, e.ID)
	if e.Trouble != nil {
		a.Record.Troubles = append(a.Record.Troubles, *e.Trouble)
	}
	switch e.Kind {
	case Claimed:
		a.claims = append(a.claims, e.Claim)
		return
	case Offered:
		a.offers = append(a.offers, e.Share.Index)
		return
	case Exercised:
		a.Record.Shares = append(a.Record.Shares, *e.Share)
		return
	case Started:
		a.Record.Experiment, a.Record.Started = *e.Experiment, e.At
	case Injected:
		a.Record.Injection = e.Injection
	case Restarted:
		a.Record.Restart = e.Restart
	case Observed:
		a.Record.Observation = e.Observation
	case Reverted:
		a.Record.Reversion = e.Reversion
	case Recovered:
		a.Record.Recovery = e.Restart
	case Checked:
		a.Record.Check = e.Check
	case Finished:
		a.Record = *e.Record
	}
	a.Stage = e.Kind
}

// Closed returns the whole evidence as a finished event leaves it.
func (a *Attempt) Closed(finished Event) *evidence.Record {
	record := a.Record
	record.Closing, record.Finished = finished.Closing, finished.At
	if finished.Trouble != nil {
		record.Troubles = append(slices.Clone(record.Troubles), *finished.Trouble)
	}
	return &record
}

// GiveUp returns the event that moves the attempt on when its current step cannot be done.
// Until the fault is observed that is an abort; later steps go on with the trouble noted.
func (a *Attempt) GiveUp(cause evidence.Cause, message string) Event {
	trouble := &evidence.Trouble{At: time.Now(), During: string(a.Stage), Cause: cause, Message: message}
	if a.Injecting() {
		return Event{Kind: Aborted, Trouble: trouble}
	}
	return Event{Kind: Table[a.Stage].Answer, Trouble: trouble}
}

func (a *Attempt) hasShare(index int) bool {
	return slices.ContainsFunc(a.Record.Shares, func(s evidence.Share) bool { return s.Index == index })
}
