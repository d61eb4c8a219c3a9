package evidence

import "time"

// Hit says that a probe's code ran, and when it first did.
type Hit struct {
	Slot int       `json:"slot"`
	At   time.Time `json:"at"`
}

// FirstHits returns when each slot was first hit.
func FirstHits(hits []Hit) map[int]time.Time {
	first := map[int]time.Time{}
	for _, hit := range hits {
		if at, seen := first[hit.Slot]; !seen || hit.At.Before(at) {
			first[hit.Slot] = hit.At
		}
	}
	return first
}

// Activation says whether a fault's code ran.
type Activation struct {
	Ran bool      `json:"ran"`
	At  time.Time `json:"at,omitzero"`
	// Loaded says that some process loaded the edited file.
	Loaded bool `json:"loaded"`
}

// Findings is what a survey found.
type Findings struct {
	// Loaders lists the services that load each file, by its path on the host.
	Loaders map[string][]Service `json:"loaders,omitempty"`
	// Reached holds the probes that were hit, by slot.
	Reached map[int]Reach `json:"reached,omitempty"`
}

// Reach says when a fault's code runs. The zero value means never.
type Reach struct {
	// StartUp covers import time too.
	StartUp bool `json:"start_up,omitempty"`
	// Step is the first workload step that runs it.
	Step string `json:"step,omitempty"`
	// Idle says that it ran while no workload did.
	Idle bool `json:"idle,omitempty"`
}

// Never reports whether the code was not seen to run.
func (r Reach) Never() bool { return r == Reach{} }
