package campaign

import "cimut/pkg/remote"

// Target is one copy of the system under test. It runs one experiment at a time.
type Target struct {
	Name string `json:"name"`
	// Cloud is an entry of clouds.yaml.
	Cloud string `json:"cloud,omitempty"`
	// CloudsFile is the clouds.yaml that holds it. Unset means the usual places.
	CloudsFile string `json:"clouds_file,omitempty"`
	// Region overrides the cloud's region.
	Region string `json:"region,omitempty"`
	// ViaSSH sends the cloud's API calls and the HTTP steps through the first host.
	ViaSSH bool `json:"via_ssh,omitempty"`
	// Shared accepts a cloud that has other people's servers.
	Shared bool `json:"shared,omitempty"`
	// Vars are this target's values for {name} in the workload's steps.
	Vars  map[string]string `json:"vars,omitempty"`
	Hosts []Host            `json:"hosts"`
}

// UsesCloud reports whether cimut logs in to a cloud for the target. Without an entry of its own, that is the environment's.
func (t Target) UsesCloud(w Workload) bool { return t.Cloud != "" || w.OpenStack != nil }

// Host is one node of a target.
type Host struct {
	// Name tells hosts apart in faults and results. Unset means the host part of ssh.
	Name          string `json:"name,omitempty"`
	remote.Config `yaml:",inline"`
	// StateDir is where the host keeps its journal and backups. Unset means the standard place.
	StateDir string `json:"state_dir,omitempty"`
}
