package campaign

// Workload says how the system is used during an experiment.
type Workload struct {
	// Clients is how many users run the steps at once. Unset means 1.
	Clients int `json:"clients,omitempty"`
	// Timeout bounds each step. Unset means a bound derived from the fault-free runs.
	Timeout Duration `json:"timeout,omitempty"`
	// Duration repeats the steps for this long. Unset means once.
	Duration Duration `json:"duration,omitempty"`
}

func (w Workload) validate() []Problem { return nil }
