package evidence

import (
	"slices"
	"time"
)

// Record is the evidence of one attempt: the fold of its events. A part is nil until its event has come,
// and stays nil if the attempt was aborted before it.
type Record struct {
	Experiment Experiment `json:"experiment"`
	Started    time.Time  `json:"started"`
	Finished   time.Time  `json:"finished,omitzero"`

	Injection   *Injection   `json:"injection,omitempty"`
	Restart     *Restart     `json:"restart,omitempty"`
	Shares      []Share      `json:"shares,omitempty"`
	Observation *Observation `json:"observation,omitempty"`
	Reversion   *Reversion   `json:"reversion,omitempty"`
	Recovery    *Restart     `json:"recovery,omitempty"`
	Check       *Check       `json:"check,omitempty"`
	Closing     *Closing     `json:"closing,omitempty"`

	// Troubles lists the failures of cimut or its surroundings, oldest first.
	Troubles []Trouble `json:"troubles,omitempty"`
}

// MaxInterruptions bounds the Interrupted attempts at one experiment. They do not count against recovery.attempts.
const MaxInterruptions = 25

// Interrupted reports whether the attempt's first trouble was a process dying or being told to stop.
func (r *Record) Interrupted() bool { return len(r.Troubles) > 0 && r.Troubles[0].Cause == Interrupted }

// Troubled reports whether the attempt had trouble of this cause.
func (r *Record) Troubled(cause Cause) bool {
	return slices.ContainsFunc(r.Troubles, func(t Trouble) bool { return t.Cause == cause })
}

// Cause is a kind of trouble.
type Cause string

// The causes of trouble.
const (
	// Interrupted: a cimut process died or was stopped, or the campaign was paused or cancelled.
	Interrupted Cause = "interrupted"
	// Unanswered: no service answered an event in time.
	Unanswered Cause = "unanswered"
	// Unreachable: SSH was lost, or a login was refused.
	Unreachable Cause = "unreachable"
	// OverQuota: the cloud refused a request over its quota.
	OverQuota Cause = "over-quota"
	// Overwritten: someone else changed a file of the campaign.
	Overwritten Cause = "overwritten"
	// Undone: the host restored itself, or someone restored it, during the attempt.
	Undone Cause = "undone"
	// Unswitchable: a process that loads a guarded file did not acknowledge the switch file.
	Unswitchable Cause = "unswitchable"
	// Failed: any other failure of cimut.
	Failed Cause = "failed"
)

// Trouble is a failure that says nothing about the fault.
type Trouble struct {
	At time.Time `json:"at"`
	// During is the event that was being answered.
	During  string `json:"during"`
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
}

// Injection is what the injector did to start an attempt.
type Injection struct {
	At    time.Time    `json:"at"`
	Files []FileChange `json:"files,omitempty"`
	// Probed says that the files in place mark hits, so that activation can be read.
	Probed bool `json:"probed,omitempty"`
	// Marks holds each host's position just before the injection, by host name.
	Marks map[string]Mark `json:"marks,omitempty"`
}

// FileChange is one file replaced on one host.
type FileChange struct {
	Host     string `json:"host"`
	Path     string `json:"path"`
	Original string `json:"original_sha256"`
	Mutated  string `json:"mutated_sha256"`
}

// Reversion is what the injector did to end an attempt, and what it asks of the others.
type Reversion struct {
	At time.Time `json:"at"`
	// Restart is what clears the fault from memory.
	Restart Scope `json:"restart"`
	// BootIDs holds each host's boot id before a reboot, by host name.
	BootIDs map[string]string `json:"boot_ids,omitempty"`
	// Proven says that the attempt's own workload already proved health, so only the sweep is left.
	Proven bool `json:"proven,omitempty"`
	// Guarded says that the guarded files stay in place, with every switch off.
	Guarded bool `json:"guarded,omitempty"`
}
