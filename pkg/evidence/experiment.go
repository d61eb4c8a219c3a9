// Package evidence holds what is recorded about an experiment. It judges nothing.
//
// Times are on the clock of the cimut service that recorded them.
package evidence

import "fmt"

// Kind says why an experiment is run.
type Kind string

// Every kind but Fault is fault-free.
const (
	// Baseline runs begin a campaign, and Control runs recur during it.
	Baseline Kind = "baseline"
	Control  Kind = "control"
	// Survey runs with probes in every file of the campaign.
	Survey Kind = "survey"
	// Arming puts the guarded files in place for the switched experiments that follow.
	Arming Kind = "arming"
	// Recovery brings a target back to its original, healthy state. It only proves health: no workload is measured.
	Recovery Kind = "recovery"
	Fault    Kind = "fault"
)

// Mode says how a fault gets into the system.
type Mode string

// ModeSurvey marks a fault that was not run, because the survey never reached it.
const (
	ModeEdit   Mode = "edit"
	ModeSwitch Mode = "switch"
	ModeSurvey Mode = "survey"
)

// Key names one attempt at one experiment. Run and Experiment are safe as subject tokens.
type Key struct {
	Run        string `json:"run"`
	Experiment string `json:"experiment"`
	Attempt    int    `json:"attempt"`
}

func (k Key) String() string { return fmt.Sprintf("%s.%s.%d", k.Run, k.Experiment, k.Attempt) }

// Experiment is the order that starts an attempt.
type Experiment struct {
	Key
	Kind   Kind   `json:"kind"`
	Target string `json:"target"`
	// Fault, Repeat (from 1), Mode and Reach are set for the kind Fault. Reach is nil without a survey.
	Fault  string `json:"fault,omitempty"`
	Repeat int    `json:"repeat,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	Reach  *Reach `json:"reach,omitempty"`
	// CrossCheck marks a rerun, as a real edit, of a fault that was switched. It is not a result of its own.
	CrossCheck bool `json:"cross_check,omitempty"`
	// Restart is what makes the injection take effect.
	Restart Scope `json:"restart"`
	// StepSeconds holds the deadline of each workload step by name, as derived from the fault-free runs.
	StepSeconds map[string]float64 `json:"step_seconds,omitempty"`
	// ProofSeconds holds the deadlines for the proof of health, which may follow a restart that the workload did not.
	ProofSeconds map[string]float64 `json:"proof_seconds,omitempty"`
	// HungRequests lists requests of earlier attempts that never ended. What is logged about them is not this attempt's doing.
	HungRequests []string `json:"hung_requests,omitempty"`
	// IdleSeconds is how long the collector waits after the workload for periodic tasks.
	// For a fault it stops waiting once the fault's code has run.
	IdleSeconds float64 `json:"idle_seconds,omitempty"`
	// GivenUp lists the leftovers that earlier recoveries of the target could not delete. They are not this attempt's doing.
	GivenUp []Resource `json:"given_up,omitempty"`
}

// Level says how much is restarted.
type Level string

// The levels, mildest first.
const (
	LevelNone     Level = "none"
	LevelServices Level = "services"
	LevelReboot   Level = "reboot"
	LevelReset    Level = "reset"
)

// Scope is an order to the restarter.
type Scope struct {
	Level Level `json:"level"`
	// Services lists what LevelServices restarts.
	Services []Service `json:"services,omitempty"`
}

// Restarts reports whether the order restarts anything.
func (s Scope) Restarts() bool { return s.Level != "" && s.Level != LevelNone }

// Service names one watched service on one host.
type Service struct {
	Host   string `json:"host"`
	Name   string `json:"service"`
	Module string `json:"module,omitempty"`
}
