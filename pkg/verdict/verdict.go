// Package verdict says what a fault did. Everything in it is a pure function of stored evidence.
package verdict

import (
	"encoding/json"
	"slices"

	"cimut/pkg/evidence"
)

// Verdict is the outcome of one experiment.
type Verdict string

// The verdicts. An experiment gets the first that applies.
const (
	Unknown          Verdict = "inconclusive"
	ExplicitError    Verdict = "explicit-error"
	FunctionalImpact Verdict = "functional-impact"
	Degraded         Verdict = "degraded"
	NotActivated     Verdict = "not-activated"
	NoEffect         Verdict = "no-effect"
)

// Conclusive lists the verdicts that say something about a fault, worst first. All adds Unknown.
var (
	Conclusive = []Verdict{ExplicitError, FunctionalImpact, Degraded, NotActivated, NoEffect}
	All        = append(slices.Clone(Conclusive), Unknown)
)

// Severity orders verdicts by the harm they show. It is 0 where none was seen.
func (v Verdict) Severity() int {
	return slices.Index([]Verdict{Degraded, FunctionalImpact, ExplicitError}, v) + 1
}

// Harmful reports whether the system suffered.
func (v Verdict) Harmful() bool { return v.Severity() > 0 }

// Flag adds to a verdict.
type Flag string

// The flags. Flaky needs several repeats, so a report sets it.
const (
	Silent          Flag = "silent"
	Late            Flag = "late"
	Logged          Flag = "logged"
	Propagated      Flag = "propagated"
	WorkersReplaced Flag = "workers-replaced"
	Persistent      Flag = "persistent"
	Residue         Flag = "residue"
	Flaky           Flag = "flaky"
	DoesNotCompile  Flag = "does-not-compile"
)

// Flags lists every flag, in the order in which a judgement holds them.
var Flags = []Flag{Silent, Late, Logged, Propagated, WorkersReplaced, Persistent, Residue, Flaky, DoesNotCompile}

// Failure is how the workload first failed: api-error, hang or wrong-result.
type Failure string

// MarshalJSON writes no failure as null.
func (f Failure) MarshalJSON() ([]byte, error) {
	if f == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(f))
}

// Judgement is a verdict with the evidence for it.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
	// Failure is set for FunctionalImpact.
	Failure Failure `json:"failure"`
	// Activated is nil where it cannot be known whether the fault's code ran.
	Activated    *bool  `json:"activated"`
	Flags        []Flag `json:"flags"`
	ServicesDown []Down `json:"services_down"`
	// Reason is one sentence, as is each of FlagReasons.
	Reason      string          `json:"reason"`
	FlagReasons map[Flag]string `json:"flag_reasons,omitempty"`
	// NewErrors holds the logged errors that no fault-free run shows, earliest first.
	NewErrors []evidence.LogGroup `json:"new_errors,omitempty"`
	// Modules lists the modules in which a service went down, lost workers or logged new errors.
	Modules []string `json:"modules_affected,omitempty"`
	// FailureMode is the same for faults that fail alike. It is empty where no harm was seen.
	FailureMode string `json:"failure_mode,omitempty"`
	Times       Times  `json:"times"`
}

// Has reports whether the judgement carries a flag.
func (j *Judgement) Has(flag Flag) bool { return slices.Contains(j.Flags, flag) }

// Raise sets a flag, with the sentence that explains it.
func (j *Judgement) Raise(flag Flag, reason string) {
	if j.FlagReasons == nil {
		j.FlagReasons = map[Flag]string{}
	}
	j.FlagReasons[flag] = reason
	if !j.Has(flag) {
		j.Flags = append(j.Flags, flag)
		slices.SortFunc(j.Flags, func(a, b Flag) int { return slices.Index(Flags, a) - slices.Index(Flags, b) })
	}
}
