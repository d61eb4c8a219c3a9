package evidence

import (
	"slices"
	"time"
)

// Result is how a workload step ended.
type Result string

// A step is Skipped when one that it needs has failed.
const (
	OK          Result = "ok"
	APIError    Result = "api-error"
	Hang        Result = "hang"
	WrongResult Result = "wrong-result"
	Skipped     Result = "skipped"
)

// Share is the part of a workload that one worker ran.
type Share struct {
	// Index counts from 0 up to Of.
	Index   int       `json:"index"`
	Of      int       `json:"of"`
	Worker  string    `json:"worker,omitempty"`
	Clients int       `json:"clients"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	// Steps holds steps in the order they began. A long load keeps a bounded number, failures first.
	Steps []Step `json:"steps,omitempty"`
	// Totals counts every step, kept or not.
	Totals []StepTotal `json:"totals,omitempty"`
}

// Step is one action of one client. A failed check makes its result WrongResult.
type Step struct {
	Name      string    `json:"name"`
	Client    int       `json:"client,omitempty"`
	Began     time.Time `json:"began"`
	Seconds   float64   `json:"seconds"`
	Result    Result    `json:"result"`
	Message   string    `json:"message,omitempty"`
	RequestID string    `json:"request_id,omitempty"`
}

// Ended is zero for a step whose time was not kept.
func (s Step) Ended() time.Time { return After(s.Began, s.Seconds) }

// shortestRequestID keeps a mere counter, which any log line may hold, from passing for a request's id.
const shortestRequestID = 16

// Hangs returns the request ids of the steps that hung, and counts the hangs that have none to know them by.
func (r *Record) Hangs() (requests []string, unnamed int) {
	for _, share := range r.Shares {
		for _, total := range share.Totals {
			unnamed += total.Results[Hang]
		}
		for _, step := range share.Steps {
			if step.Result == Hang && len(step.RequestID) >= shortestRequestID {
				requests = append(requests, step.RequestID)
			}
		}
	}
	return requests, max(0, unnamed-len(requests))
}

// Hung reports whether any step hung.
func (r *Record) Hung() bool {
	requests, unnamed := r.Hangs()
	return len(requests)+unnamed > 0
}

// StepTotal sums up the runs of one step. Seconds and MaxSeconds cover the runs that passed.
type StepTotal struct {
	Name       string         `json:"name"`
	Results    map[Result]int `json:"results"`
	Seconds    float64        `json:"seconds"`
	MaxSeconds float64        `json:"max_seconds"`
}

// Check is the sweep and the proof of health that follow a restore.
type Check struct {
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	Healthy bool      `json:"healthy"`
	// Reason says why the target is not healthy.
	Reason string `json:"reason,omitempty"`
	Steps  []Step `json:"steps,omitempty"`
	// Residue lists what the workload had left behind.
	Residue []Resource `json:"residue,omitempty"`
	// GivesUp says that the campaign goes on without the deletion of what is not swept.
	GivesUp bool `json:"gives_up,omitempty"`
}

// Unswept returns the resources that are still there.
func Unswept(residue []Resource) []Resource {
	return slices.DeleteFunc(slices.Clone(residue), func(r Resource) bool { return r.Swept })
}

// Resource is something that the workload made.
type Resource struct {
	Kind  string `json:"kind"`
	ID    string `json:"id"`
	Swept bool   `json:"swept"`
}
