package campaign

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// The limits of a workload.
const (
	maxWorkloadClients = 10_000
	maxWorkloadSteps   = 200
	maxWorkloadRate    = 100_000
)

// Workload says how the system is used during an experiment.
// A client makes passes over the steps: OpenStack's first, then the HTTP steps, then the commands.
type Workload struct {
	// Clients is how many users run the steps at once. Unset means 1.
	Clients int `json:"clients,omitempty"`
	// Timeout bounds each step. Unset means a bound derived from the fault-free runs.
	Timeout Duration `json:"timeout,omitempty"`
	// Duration repeats the steps for this long. Unset means once.
	Duration Duration `json:"duration,omitempty"`
	// Rate is how many passes begin each second during Duration, over all clients. Unset means as many as they can.
	Rate float64 `json:"rate,omitempty"`

	OpenStack *OpenStackWorkload `json:"openstack,omitempty"`
	HTTP      []HTTPStep         `json:"http,omitempty"`
	Command   []CommandStep      `json:"command,omitempty"`
}

// CommandStep is a local command, which passes if it exits with 0.
type CommandStep struct {
	Name string `json:"name"`
	// Run is a shell script. It gets the workload's values as environment variables.
	Run string `json:"run"`
	// Contains is text that its output must have.
	Contains string `json:"contains,omitempty"`
}

// StepNames returns the names of the steps of one pass, in order.
func (w Workload) StepNames() []string {
	var names []string
	if w.OpenStack != nil {
		for _, step := range w.OpenStack.Sequence() {
			names = append(names, step.Name)
		}
	}
	for _, step := range w.HTTP {
		names = append(names, step.Name)
	}
	for _, step := range w.Command {
		names = append(names, step.Name)
	}
	return names
}

// workloadProblems collects what is wrong under the key workload.
type workloadProblems []Problem

func (p *workloadProblems) add(path, format string, args ...any) {
	*p = append(*p, Problem{Path: strings.TrimSuffix("workload."+path, "."), Cause: fmt.Sprintf(format, args...)})
}

func (w Workload) validate() []Problem {
	var problems workloadProblems
	if w.Clients < 0 || w.Clients > maxWorkloadClients {
		problems.add("clients", "must be between 1 and %d", maxWorkloadClients)
	}
	switch {
	case w.Rate < 0 || w.Rate > maxWorkloadRate || math.IsNaN(w.Rate):
		problems.add("rate", "must be above 0 and at most %d passes a second", maxWorkloadRate)
	case w.Rate > 0 && w.Duration == 0:
		problems.add("rate", "needs a duration, which says how long the load lasts")
	}
	if w.OpenStack == nil && len(w.HTTP)+len(w.Command) == 0 {
		problems.add("", "has no steps: give openstack, http or command")
	}
	if count := len(w.StepNames()); count > maxWorkloadSteps {
		problems.add("", "has %d steps; the limit is %d", count, maxWorkloadSteps)
	}
	if w.OpenStack != nil {
		w.OpenStack.check(&problems)
	}
	taken := map[string]bool{}
	for _, name := range (Workload{OpenStack: w.OpenStack}).StepNames() {
		taken[name] = true
	}
	for i, step := range w.HTTP {
		path := fmt.Sprintf("http[%d]", i)
		problems.checkStepName(path, step.Name, taken)
		step.check(path, &problems)
	}
	for i, step := range w.Command {
		path := fmt.Sprintf("command[%d]", i)
		problems.checkStepName(path, step.Name, taken)
		if strings.TrimSpace(step.Run) == "" {
			problems.add(path+".run", "is required")
		}
	}
	return problems
}

var stepNamePattern = regexp.MustCompile(`^\PC{1,64}$`)

func (p *workloadProblems) checkStepName(path, name string, taken map[string]bool) {
	switch {
	case name == "":
		p.add(path+".name", "is required")
	case !stepNamePattern.MatchString(name):
		p.add(path+".name", "must be one line of at most 64 characters")
	case taken[name]:
		p.add(path+".name", "another step is already called %q", name)
	}
	taken[name] = true
}
