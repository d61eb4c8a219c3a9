// Package report turns a run's plan and records into results, and writes them in several formats.
package report

import (
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/verdict"
)

// FormatVersion changes when a field of the JSON report is removed or changes its meaning.
const FormatVersion = 1

// Report is everything that is known about a run. No list in it is nil.
type Report struct {
	Campaign string  `json:"campaign"`
	Run      string  `json:"run"`
	Version  int     `json:"format_version"`
	Summary  Summary `json:"summary"`
	// Experiments holds one entry per fault and repeat that has a result, in the plan's order.
	Experiments []Entry `json:"experiments"`
	// Faults holds every fault of the plan, with or without a result.
	Faults       []Fault       `json:"faults"`
	Rates        []Group       `json:"rates"`
	FailureModes []FailureMode `json:"failure_modes"`
	Propagation  []Spread      `json:"propagation"`
	// Missed lists the functions in which the survey saw no fault's code run.
	Missed      []Function   `json:"missed_functions"`
	CrossChecks []CrossCheck `json:"cross_checks"`
	Provenance  Provenance   `json:"provenance"`
}

// Summary counts a run's results.
type Summary struct {
	Faults int `json:"faults"`
	// Planned is faults times repeats: the Experiments that have a result, and those Pending.
	Planned     int `json:"planned"`
	Experiments int `json:"experiments"`
	Pending     int `json:"pending"`
	// Surveyed counts the Experiments that the survey decided, and Retried those that took several attempts.
	Surveyed   int `json:"surveyed"`
	Retried    int `json:"retried"`
	Unexpected int `json:"unexpected"`
	// Verdicts, Failures and Flags count experiments.
	Verdicts map[verdict.Verdict]int `json:"verdicts"`
	Failures map[verdict.Failure]int `json:"failures"`
	Flags    map[verdict.Flag]int    `json:"flags"`
	// Overall holds the rates and times over all faults.
	Overall Group `json:"overall"`
	// Bias says why the rates are not those of a random sample. It is empty when RandomSample is true.
	RandomSample bool   `json:"random_sample"`
	Bias         string `json:"bias,omitempty"`
	// Disagreements counts the cross-checks whose verdict differs from the switched one.
	Disagreements int       `json:"disagreements"`
	FaultFree     FaultFree `json:"fault_free"`
	// Seconds is how long some target was at work, so pauses do not count.
	Seconds float64 `json:"seconds"`
	// PerHour counts the conclusive experiments that were really run.
	PerHour float64 `json:"experiments_per_hour"`
}

// FaultFree counts the verdicts and flags of the fault-free runs, each judged by the runs before it.
// Anything but no-effect is a false alarm, or a system that is sick without any fault.
type FaultFree struct {
	Runs     int                     `json:"runs"`
	Verdicts map[verdict.Verdict]int `json:"verdicts"`
	Flags    map[verdict.Flag]int    `json:"flags"`
}

// Site says where a fault is and what kind it is. File and Line are those of its first edit.
type Site struct {
	File     string            `json:"file"`
	Line     int               `json:"line"`
	Function string            `json:"function,omitempty"`
	Module   string            `json:"module,omitempty"`
	Operator string            `json:"operator,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
}

// Entry is the result of one fault and repeat: its last attempt.
type Entry struct {
	Fault  string `json:"fault"`
	Repeat int    `json:"repeat"`
	Target string `json:"target"`
	verdict.Judgement
	Mode  evidence.Mode   `json:"mode"`
	Steps []evidence.Step `json:"steps"`
	Site
	// Unexpected says that the verdict is conclusive, and not one that the fault expects.
	Unexpected bool `json:"unexpected"`
	// Statuses counts the watched services by how they stood after the workload.
	Statuses map[evidence.Status]int `json:"statuses,omitempty"`
	// Key names the attempt. It is zero, and Record nil, when the survey decided.
	Key      evidence.Key     `json:"key,omitzero"`
	Record   *evidence.Record `json:"-"`
	Attempts int              `json:"attempts"`
	Started  time.Time        `json:"started,omitzero"`
	Seconds  float64          `json:"seconds"`
}

// Fault is one fault over its repeats.
type Fault struct {
	ID string `json:"id"`
	Site
	// Verdict is the worst of its conclusive repeats. It is empty while the fault has no result.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// Flags holds those of any repeat, and Statuses those of the repeat that gave Verdict.
	Flags    []verdict.Flag          `json:"flags"`
	Statuses map[evidence.Status]int `json:"statuses,omitempty"`
	// Recovery is the median time to recovery, in seconds.
	Recovery *float64        `json:"recovery_seconds,omitempty"`
	Expect   []string        `json:"expect,omitempty"`
	Reach    *evidence.Reach `json:"reach,omitempty"`
	Drift    string          `json:"drift,omitempty"`
	Diff     string          `json:"diff"`
	// Entries is its part of the report's Experiments.
	Entries []Entry `json:"-"`
}

// CrossCheck compares a switched fault with its rerun as a real edit.
type CrossCheck struct {
	Fault    string          `json:"fault"`
	Key      evidence.Key    `json:"key"`
	Switched verdict.Verdict `json:"switched"`
	Edited   verdict.Verdict `json:"edited"`
	Agrees   bool            `json:"agrees"`
	// Reason is that of the edited verdict.
	Reason string `json:"reason"`
}
