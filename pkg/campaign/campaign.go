// Package campaign reads and validates campaign files.
package campaign

import "cimut/pkg/fault"

// Campaign is a campaign file after loading: variables are filled in, local paths are absolute,
// includes are merged into Faults and defaults are set. It holds references to secrets, never their values.
type Campaign struct {
	Name    string   `json:"name"`
	Targets []Target `json:"targets"`
	// SourceRoot is where relative fault files are looked for on the hosts.
	SourceRoot SourceRoots `json:"source_root,omitempty"`
	Services   Services    `json:"services"`
	// Restart says how an edit is made to take effect. Unset means auto.
	Restart RestartPolicy `json:"restart,omitempty"`
	// Repeats is how often each fault runs. Unset means 1.
	Repeats  int      `json:"repeats,omitempty"`
	Workload Workload `json:"workload"`

	Faults  []fault.Fault `json:"faults,omitempty"`
	Include []string      `json:"include,omitempty"`
	Scan    *Scan         `json:"scan,omitempty"`
	// Allow and Deny are glob patterns that bound the files any fault may touch. Deny wins.
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`

	// Order is the order in which faults run. Unset means listed, or novel for a scan.
	Order Order  `json:"order,omitempty"`
	Seed  uint64 `json:"seed,omitempty"`
	// Limit runs only the first so many of the faults that need an experiment, in that order. Unset means all.
	Limit uint `json:"limit,omitempty"`

	FaultFree FaultFree `json:"fault_free,omitzero"`
	Survey    Survey    `json:"survey,omitzero"`
	Recovery  Recovery  `json:"recovery,omitzero"`
	Hooks     Hooks     `json:"hooks,omitzero"`
	Logs      Logs      `json:"logs,omitzero"`
	// Mask holds regular expressions for further secrets to hide in evidence.
	Mask []string `json:"mask,omitempty"`

	// Dir is the directory of the campaign file, where local commands run. It is not a setting.
	Dir string `json:"dir,omitempty" yaml:"-"`
}

// SourceRoots maps a module to its source directory. A single root for all modules has the key "".
type SourceRoots map[string]string

// RestartPolicy says what is restarted for an experiment.
type RestartPolicy string

// The restart policies, fastest first.
const (
	RestartAuto     RestartPolicy = "auto"
	RestartAffected RestartPolicy = "affected"
	RestartAll      RestartPolicy = "all"
	RestartReboot   RestartPolicy = "reboot"
)

// Order says in which order faults run.
type Order string

// The orders. Novel puts first the faults that add the most that is new.
const (
	OrderListed  Order = "listed"
	OrderNovel   Order = "novel"
	OrderShuffle Order = "shuffle"
)

// FaultFree sets the runs without a fault, which show what normal looks like.
type FaultFree struct {
	// Runs is how many begin the campaign on each target; every third follows a restart. Unset means 3.
	Runs int `json:"runs,omitempty"`
	// Every is the number of experiments between two controls. Unset means 20.
	Every int `json:"every,omitempty"`
}

// Survey sets the fault-free run with probes.
type Survey struct {
	// Skip runs no survey and puts no probe in any file.
	Skip bool `json:"skip,omitempty"`
	// Idle is how long the survey waits after the workload for periodic tasks. Unset means no wait.
	Idle Duration `json:"idle,omitempty"`
	// RunUnreached also runs the faults whose code the survey never saw run.
	RunUnreached bool `json:"run_unreached,omitempty"`
}

// Recovery sets what happens when something goes wrong.
type Recovery struct {
	// Reboot allows a reboot of a target that a restart does not heal.
	Reboot bool `json:"reboot,omitempty"`
	// Reset is a local command that rebuilds a target, the last resort before it is set aside.
	Reset string `json:"reset,omitempty"`
	// Attempts bounds how often an inconclusive experiment is tried. Unset means 3.
	Attempts int `json:"attempts,omitempty"`
	// Deadline is how long a host waits without word from cimut before it restores itself. Unset means 5m.
	Deadline Duration `json:"deadline,omitempty"`
}

// Hooks are the user's local commands.
type Hooks struct {
	// Before runs when work on a target begins or resumes, and After when it ends or pauses.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Cleanup runs after every restore, and Health as part of every proof of health.
	Cleanup string `json:"cleanup,omitempty"`
	Health  string `json:"health,omitempty"`
	// Timeout bounds each hook and the reset command. Unset means 10m.
	Timeout Duration `json:"timeout,omitempty"`
}
