package evidence

import "time"

// Status is a service's state, in the paper's terms.
type Status string

// Starting covers a start that has not finished and a crash loop.
const (
	Active   Status = "active"
	Starting Status = "starting"
	Inactive Status = "inactive"
	Crashed  Status = "failed"
)

// Statuses lists every status, the healthiest first.
var Statuses = []Status{Active, Starting, Inactive, Crashed}

// Stopped reports whether the service has ended, by failing or not.
func (s Status) Stopped() bool { return s == Crashed || s == Inactive }

// State is what a service's manager says about it.
type State struct {
	Service
	Status Status `json:"status"`
	// Detail is the manager's own account, such as "exit-code 1".
	Detail string `json:"detail,omitempty"`
	PID    int    `json:"pid,omitempty"`
	// Invocation changes whenever the service starts.
	Invocation string `json:"invocation,omitempty"`
	// Restarts counts the starts that the manager made on its own.
	Restarts int `json:"restarts,omitempty"`
}

// Restart is what the restarter did and saw.
type Restart struct {
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`
	Scope Scope     `json:"scope"`
	// Services holds every watched service once things had settled, restarted or not.
	Services []Readiness `json:"services,omitempty"`
	// Hits holds the probes that were hit while services started. It is taken for a probed injection only.
	Hits []Hit `json:"hits,omitempty"`
}

// Readiness is how one service stood after a restart.
type Readiness struct {
	State
	// Restarted says that cimut restarted it.
	Restarted bool `json:"restarted,omitempty"`
	// Relapsed says that it then stopped or restarted by itself.
	Relapsed bool `json:"relapsed,omitempty"`
	Ready    bool `json:"ready"`
	// Reason says why it is not ready.
	Reason string `json:"reason,omitempty"`
	// Seconds is the time from Began until it was ready or had failed.
	Seconds float64 `json:"seconds,omitempty"`
}
