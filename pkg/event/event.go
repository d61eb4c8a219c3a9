// Package event defines the events of an attempt, who answers each, and the state they fold into.
package event

import (
	"time"

	"cimut/pkg/evidence"
)

// Kind names an event.
type Kind string

// The kinds, in the order in which they occur.
const (
	Started   Kind = "started"
	Injected  Kind = "injected"
	Restarted Kind = "restarted"
	Offered   Kind = "offered"
	Exercised Kind = "exercised"
	Observed  Kind = "observed"
	Aborted   Kind = "aborted"
	Reverted  Kind = "reverted"
	Recovered Kind = "recovered"
	Checked   Kind = "checked"
	Finished  Kind = "finished"
	// Claimed says that a service has begun an answer that must not be given twice.
	Claimed Kind = "claimed"
)

// Rule is one row of the table.
type Rule struct {
	// Service answers the event.
	Service string
	// Answer is what it publishes.
	Answer Kind
	// Once marks work that would spoil the evidence if it were repeated. The bus claims it first,
	// and aborts the attempt if it is delivered again. All other answers are idempotent.
	Once bool
}

// Table says who answers which event.
var Table = map[Kind]Rule{
	Started:   {Service: "injector", Answer: Injected},
	Injected:  {Service: "restarter", Answer: Restarted, Once: true},
	Restarted: {Service: "workload", Answer: Offered, Once: true},
	Offered:   {Service: "workload", Answer: Exercised, Once: true},
	Exercised: {Service: "collector", Answer: Observed, Once: true},
	Observed:  {Service: "injector", Answer: Reverted},
	Aborted:   {Service: "injector", Answer: Reverted},
	Reverted:  {Service: "restarter", Answer: Recovered},
	Recovered: {Service: "workload", Answer: Checked},
	Checked:   {Service: "collector", Answer: Finished},
	Finished:  {Service: "injector", Answer: Started},
}

// Event is one step of an attempt. A service sets Kind and the part that goes with it; the bus fills in the rest.
type Event struct {
	Kind   Kind         `json:"kind"`
	Key    evidence.Key `json:"key"`
	Target string       `json:"target"`
	At     time.Time    `json:"at"`
	// ID tells our own stored publish from another process's.
	ID string `json:"id"`
	// Previous is the stream sequence of the attempt's event before this one.
	Previous uint64 `json:"previous,omitempty"`

	Experiment *evidence.Experiment `json:"experiment,omitempty"` // started
	Injection  *evidence.Injection  `json:"injection,omitempty"`  // injected
	Restart    *evidence.Restart    `json:"restart,omitempty"`    // restarted, recovered
	// Share has only Index, Of and Clients when offered, and is whole when exercised.
	Share       *evidence.Share       `json:"share,omitempty"`
	Observation *evidence.Observation `json:"observation,omitempty"` // observed
	Reversion   *evidence.Reversion   `json:"reversion,omitempty"`   // reverted
	Check       *evidence.Check       `json:"check,omitempty"`       // checked
	Closing     *evidence.Closing     `json:"closing,omitempty"`     // finished
	// Record is the whole evidence, which the bus puts into a finished event.
	Record *evidence.Record `json:"record,omitempty"`
	// Claim is the Task that a claimed event takes.
	Claim string `json:"claim,omitempty"`
	// Trouble goes with aborted, and with any later event whose work failed.
	Trouble *evidence.Trouble `json:"trouble,omitempty"`
}
