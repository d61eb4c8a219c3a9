package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// OpenStackWorkload uses a cloud through its APIs.
type OpenStackWorkload struct {
	// Scenario names a ready list of steps. Unset means create-delete-server, unless Steps is given.
	Scenario string `json:"scenario,omitempty"`
	// Steps lists steps and scenarios. What they leave is deleted by further steps at the end.
	Steps []string `json:"steps,omitempty"`
	// Image, Flavor and Network are the server's, each by name or id.
	Image   string `json:"image,omitempty"`
	Flavor  string `json:"flavor,omitempty"`
	Network string `json:"network,omitempty"`
	// Host pins servers to a compute host, which needs an admin.
	Host             string `json:"host,omitempty"`
	AvailabilityZone string `json:"availability_zone,omitempty"`
	// Checks verifies what each step should have done. Unset means true.
	Checks *bool `json:"checks,omitempty"`
}

// OpenStackStep is a step that acts on one kind of resource. A client has at most one of each kind at a time.
type OpenStackStep struct {
	Name string
	// Makes and Deletes name a kind, and Needs the kinds that must exist.
	Makes, Deletes string
	Needs          []string
	// From is the status that the server must have, and To the one it is left in.
	From, To string
}

// OpenStackScenarios holds the ready lists of steps.
var OpenStackScenarios = map[string][]string{
	"create-delete-server": {"create-server", "delete-server"},
	"server-life-cycle": {
		"create-server", "stop-server", "start-server", "reboot-server", "pause-server", "unpause-server",
		"suspend-server", "resume-server", "rebuild-server", "snapshot-server", "delete-snapshot", "delete-server",
	},
	"keypair": {"create-keypair", "delete-keypair"},
	"image":   {"create-image", "delete-image"},
	"network": {
		"create-network", "create-subnet", "create-security-group", "create-port",
		"delete-port", "delete-security-group", "delete-subnet", "delete-network",
	},
	"volume": {"create-volume", "delete-volume"},
}

// OpenStackSteps holds every step, by name.
var OpenStackSteps = func() map[string]OpenStackStep {
	server := []string{"server"}
	steps := map[string]OpenStackStep{}
	for _, step := range []OpenStackStep{
		{Name: "create-server", Makes: "server", To: "ACTIVE"},
		{Name: "stop-server", Needs: server, From: "ACTIVE", To: "SHUTOFF"},
		{Name: "start-server", Needs: server, From: "SHUTOFF", To: "ACTIVE"},
		{Name: "reboot-server", Needs: server, To: "ACTIVE"},
		{Name: "pause-server", Needs: server, From: "ACTIVE", To: "PAUSED"},
		{Name: "unpause-server", Needs: server, From: "PAUSED", To: "ACTIVE"},
		{Name: "suspend-server", Needs: server, From: "ACTIVE", To: "SUSPENDED"},
		{Name: "resume-server", Needs: server, From: "SUSPENDED", To: "ACTIVE"},
		{Name: "rebuild-server", Needs: server, From: "ACTIVE", To: "ACTIVE"},
		{Name: "snapshot-server", Needs: server, Makes: "snapshot"},
		{Name: "create-keypair", Makes: "keypair"},
		{Name: "create-image", Makes: "image"},
		{Name: "create-network", Makes: "network"},
		{Name: "create-subnet", Needs: []string{"network"}, Makes: "subnet"},
		{Name: "create-security-group", Makes: "security-group"},
		{Name: "create-port", Needs: []string{"network", "subnet"}, Makes: "port"},
		{Name: "create-volume", Makes: "volume"},
	} {
		steps[step.Name] = step
		if step.Makes != "" {
			name := "delete-" + step.Makes
			steps[name] = OpenStackStep{Name: name, Needs: []string{step.Makes}, Deletes: step.Makes}
		}
	}
	return steps
}()

// Checked reports whether steps are followed by checks.
func (o OpenStackWorkload) Checked() bool { return o.Checks == nil || *o.Checks }

// Makes reports whether some step makes this kind of resource.
func (o OpenStackWorkload) Makes(kind string) bool {
	return slices.ContainsFunc(o.Sequence(), func(step OpenStackStep) bool { return step.Makes == kind })
}

// Sequence returns the steps of one pass, ending with those that delete what the others left.
func (o OpenStackWorkload) Sequence() []OpenStackStep {
	var sequence []OpenStackStep
	var left []string
	for _, entry := range o.entries() {
		for _, step := range openStackEntry(entry) {
			sequence = append(sequence, step)
			left = step.after(left)
		}
	}
	for _, kind := range slices.Backward(left) {
		sequence = append(sequence, OpenStackSteps["delete-"+kind])
	}
	return sequence
}

func (o OpenStackWorkload) entries() []string {
	if len(o.Steps) > 0 {
		return o.Steps
	}
	return []string{cmp.Or(o.Scenario, "create-delete-server")}
}

// openStackEntry returns the steps that a name stands for, and none if it is unknown.
func openStackEntry(name string) []OpenStackStep {
	if step, known := OpenStackSteps[name]; known {
		return []OpenStackStep{step}
	}
	var steps []OpenStackStep
	for _, member := range OpenStackScenarios[name] {
		steps = append(steps, OpenStackSteps[member])
	}
	return steps
}

// after returns the kinds that exist once the step has run.
func (s OpenStackStep) after(existing []string) []string {
	if s.Makes != "" {
		return append(existing, s.Makes)
	}
	return slices.DeleteFunc(existing, func(kind string) bool { return kind == s.Deletes })
}

// openStackUsers lists, for a kind, the kinds that use it if they are made while it exists.
var openStackUsers = map[string][]string{
	"network":        {"subnet", "port", "server"},
	"subnet":         {"port", "server"},
	"security-group": {"port", "server"},
	"port":           {"server"},
}

// obstacle says why the step cannot run when these kinds exist, oldest first, and the server has this status.
func (s OpenStackStep) obstacle(existing []string, status string) string {
	for _, kind := range s.Needs {
		if !slices.Contains(existing, kind) {
			return fmt.Sprintf("%s needs a %s from an earlier step", s.Name, kind)
		}
	}
	for _, user := range openStackUsers[s.Deletes] {
		if slices.Index(existing, user) > slices.Index(existing, s.Deletes) {
			return fmt.Sprintf("%s must come after delete-%s", s.Name, user)
		}
	}
	if slices.Contains(existing, s.Makes) {
		return fmt.Sprintf("%s needs delete-%s first: a client has one %[2]s at a time", s.Name, s.Makes)
	}
	if s.From != "" && s.From != status {
		return fmt.Sprintf("%s needs a server that is %s, but the steps before leave it %s", s.Name, s.From, status)
	}
	return ""
}

func (o OpenStackWorkload) check(problems *workloadProblems) {
	scenarios := strings.Join(slices.Sorted(maps.Keys(OpenStackScenarios)), ", ")
	if o.Scenario != "" && len(o.Steps) > 0 {
		problems.add("openstack.steps", "give either scenario or steps; steps can name scenarios")
	} else if o.Scenario != "" && OpenStackScenarios[o.Scenario] == nil {
		problems.add("openstack.scenario", "unknown scenario %q; there are %s", o.Scenario, scenarios)
	}
	var existing []string
	var status string
	for i, entry := range o.Steps {
		path := fmt.Sprintf("openstack.steps[%d]", i)
		steps := openStackEntry(entry)
		if len(steps) == 0 {
			problems.add(path, "unknown step %q; the steps are %s, and the scenarios %s",
				entry, strings.Join(slices.Sorted(maps.Keys(OpenStackSteps)), ", "), scenarios)
		}
		for _, step := range steps {
			if cause := step.obstacle(existing, status); cause != "" {
				problems.add(path, "%s", cause)
				break
			}
			existing, status = step.after(existing), cmp.Or(step.To, status)
		}
	}
	if o.Makes("server") && o.Image == "" {
		problems.add("openstack.image", "is required to create a server")
	}
	if o.Makes("server") && o.Flavor == "" {
		problems.add("openstack.flavor", "is required to create a server")
	}
}
