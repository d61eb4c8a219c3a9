// Package plan holds a campaign made ready to run: faults found in their files, services found on their hosts.
// The services work from the plan alone.
package plan

import (
	"slices"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
)

// Plan is one run of a campaign. It never changes once submitted.
type Plan struct {
	// Run tells this run from every other. It is safe as a subject token and in a resource's name.
	Run string `json:"run"`
	// Campaign holds the settings. Its faults are in Faults.
	Campaign   campaign.Campaign `json:"campaign"`
	Provenance Provenance        `json:"provenance"`
	Faults     []Fault           `json:"faults"`
	// Sources holds every file that a fault touches, by its path on the hosts.
	Sources map[string]Source `json:"sources"`
	// Services holds the watched services, by target.
	Services map[string][]Service `json:"services"`
	// Slots is the number of probe slots. It is 0 when no file has probes.
	Slots int `json:"slots,omitempty"`
}

// Provenance says where a run's results came from.
type Provenance struct {
	Version string    `json:"version"`
	Created time.Time `json:"created"`
	// Settings is a hash of the settings and faults, which tells whether a campaign file has changed.
	Settings string `json:"settings_sha256"`
	// Population is the number of faults that a scan drew its sample from.
	Population int `json:"population,omitempty"`
}

// Source is a file as it was before the campaign. It is the same on every host that has it.
type Source struct {
	SHA256 string `json:"sha256"`
	// Hosts lists the hosts that have the file, by target.
	Hosts map[string][]string `json:"hosts"`
	// Copies lists, by target, the containers that have the file. It is empty for a file that is not in containers.
	Copies map[string][]Copy `json:"copies,omitempty"`
	// Guards turns the file into its guarded form, with a probe or a switch for each of its faults.
	Guards []fault.Splice `json:"guards,omitempty"`
}

// Copy is a source file as one container has it.
type Copy struct {
	Host      string `json:"host"`
	Container string `json:"container"`
	// Address is what the host's journal calls it. Containers that share a volume share the address.
	Address string `json:"address"`
}

// Addresses returns what a host's journal calls each copy that it has of a source file.
func (p *Plan) Addresses(path, target, host string) []string {
	source := p.Sources[path]
	if len(source.Copies) == 0 && slices.Contains(source.Hosts[target], host) {
		return []string{path}
	}
	var addresses []string
	for _, c := range source.Copies[target] {
		if c.Host == host && !slices.Contains(addresses, c.Address) {
			addresses = append(addresses, c.Address)
		}
	}
	return addresses
}

// Service is a watched service as it was found while healthy.
type Service struct {
	evidence.Service
	// Ports lists the addresses it listened on, as host:port seen from its host.
	Ports []string `json:"ports,omitempty"`
	// Program is its main process's command name, such as nova-compute.
	Program string `json:"program,omitempty"`
	// Executable is the file that its main process ran, which tells its workers from what it merely launched.
	Executable string `json:"executable,omitempty"`
	// Links is the number of its connections to a message queue.
	Links int `json:"links,omitempty"`
}

// Fault is a fault found in its files.
type Fault struct {
	fault.Fault
	// Module is the module that the first edited file belongs to, where that is known.
	Module string `json:"module,omitempty"`
	// Changes is the fault as a real edit, by path on the hosts.
	Changes Changes `json:"changes"`
	Diff    string  `json:"diff"`
	// Drift says where the text was found, if not on the line given.
	Drift          string `json:"drift,omitempty"`
	DoesNotCompile bool   `json:"does_not_compile,omitempty"`
	// Probe is nil for a fault whose code cannot be watched.
	Probe *Probe `json:"probe,omitempty"`
}

// Changes holds splices into the original files, by path on the hosts.
type Changes map[string][]fault.Splice

// Probe says how a fault's code is watched and switched.
type Probe struct {
	Slot int `json:"slot"`
	// Changes is the real edit with a probe in it. It is nil where the edit can carry none.
	Changes Changes `json:"changes,omitempty"`
	// Local says that the edit cannot matter unless its slot is hit.
	Local bool `json:"local,omitempty"`
	// AtImport says that the slot is hit when the file is loaded.
	AtImport bool `json:"at_import,omitempty"`
	// Switchable says that the guarded files hold the fault behind its slot's switch.
	Switchable bool `json:"switchable,omitempty"`
}

// Fault returns the fault with this id, or nil.
func (p *Plan) Fault(id string) *Fault {
	index := slices.IndexFunc(p.Faults, func(f Fault) bool { return f.ID == id })
	if index < 0 {
		return nil
	}
	return &p.Faults[index]
}

// Target returns the settings of a target of the plan.
func (p *Plan) Target(name string) campaign.Target {
	index := slices.IndexFunc(p.Campaign.Targets, func(t campaign.Target) bool { return t.Name == name })
	return p.Campaign.Targets[index]
}

// Reach returns when the survey saw a fault's code run, or nil if that is not known.
func (f *Fault) Reach(findings *evidence.Findings) *evidence.Reach {
	if findings == nil || f.Probe == nil {
		return nil
	}
	reach := findings.Reached[f.Probe.Slot]
	return &reach
}

// Skips reports whether a fault gets its verdict from the survey, without an experiment.
func (p *Plan) Skips(f *Fault, findings *evidence.Findings) bool {
	reach := f.Reach(findings)
	return reach != nil && reach.Never() && f.Probe.Local && !p.Campaign.Survey.RunUnreached
}

// Switches reports whether a fault can be switched on in running processes with the effect of a real edit.
func (p *Plan) Switches(f *Fault, findings *evidence.Findings) bool {
	reach := f.Reach(findings)
	return p.Campaign.Restart == campaign.RestartAuto && reach != nil && f.Probe.Switchable && !reach.StartUp
}
