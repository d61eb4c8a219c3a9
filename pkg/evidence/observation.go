package evidence

import "time"

// Mark is a position in a host's history.
type Mark struct {
	BootID string `json:"boot_id,omitempty"`
	// Cursors holds where each log ended, by source.
	Cursors map[string]string `json:"cursors,omitempty"`
}

// Observation is what the collector saw once the workload had ended, with the fault still in.
type Observation struct {
	At     time.Time `json:"at"`
	States []State   `json:"states,omitempty"`
	// Logs holds the warnings, errors and tracebacks since the injection, grouped by signature.
	Logs []LogGroup `json:"logs,omitempty"`
	// LogGaps says which logs could not be read or kept in full, and why.
	LogGaps []string `json:"log_gaps,omitempty"`
	// Activation is nil where it cannot be known.
	Activation *Activation `json:"activation,omitempty"`
	// Findings is set for a survey.
	Findings *Findings `json:"findings,omitempty"`
}

// LogGroup is the log entries of one service that differ only in ids, numbers and times.
type LogGroup struct {
	Service
	Signature string `json:"signature"`
	// Level is warning or error.
	Level string    `json:"level"`
	Count int       `json:"count"`
	First time.Time `json:"first"`
	// Example is the first entry, with its whole traceback.
	Example string `json:"example"`
}

// Closing sums up the samples of an attempt. The samples themselves are stored apart, as its Detail.
type Closing struct {
	// Changes lists every change of status from the injection to the end.
	Changes []Change `json:"changes,omitempty"`
	// Usage covers the time from the end of the restart to the observation.
	Usage []Usage `json:"usage,omitempty"`
}

// Change is a service entering a status, or starting anew.
type Change struct {
	State
	At time.Time `json:"at"`
}

// Usage is what one service used while the workload ran. A figure the host did not report is nil.
type Usage struct {
	Service
	CPUSeconds *float64 `json:"cpu_seconds,omitempty"`
	PeakBytes  *int64   `json:"peak_bytes,omitempty"`
	// WorkersReplaced counts the workers that died and were replaced under a living master.
	WorkersReplaced int `json:"workers_replaced,omitempty"`
}
