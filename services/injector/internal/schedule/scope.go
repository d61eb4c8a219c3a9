package schedule

import (
	"slices"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// None restarts nothing.
var None = evidence.Scope{Level: evidence.LevelNone}

// All restarts every watched service of a target.
func All(p *plan.Plan, target string) evidence.Scope {
	scope := evidence.Scope{Level: evidence.LevelServices}
	for _, service := range p.Services[target] {
		scope.Services = append(scope.Services, service.Service)
	}
	return scope
}

// Named restarts the target's services that have one of these names. The survey may have run on another
// target, whose hosts are called otherwise, so a service restarts on every host that has it.
func Named(p *plan.Plan, target string, services []evidence.Service) evidence.Scope {
	scope := All(p, target)
	scope.Services = slices.DeleteFunc(scope.Services, func(s evidence.Service) bool {
		return !slices.ContainsFunc(services, func(named evidence.Service) bool { return named.Name == s.Name })
	})
	if len(scope.Services) == 0 {
		return All(p, target)
	}
	return scope
}

// holders returns the containers that have any of the changed files. No other can have loaded them.
func holders(p *plan.Plan, target string, changes plan.Changes) (containers []evidence.Service) {
	for path := range changes {
		for _, held := range p.Sources[path].Copies[target] {
			containers = append(containers, evidence.Service{Name: held.Container})
		}
	}
	return containers
}

// Guards returns the changes that turn every file into its guarded form.
func Guards(p *plan.Plan) plan.Changes {
	changes := plan.Changes{}
	for path, source := range p.Sources {
		if len(source.Guards) > 0 {
			changes[path] = source.Guards
		}
	}
	return changes
}

// Affected returns what must restart for changes to take effect, by the campaign's policy and what the survey found.
func (s *Schedule) Affected(target string, changes plan.Changes) evidence.Scope {
	policy := s.plan.Campaign.Restart
	if policy == campaign.RestartReboot {
		return evidence.Scope{Level: evidence.LevelReboot}
	}
	if policy != campaign.RestartAll && s.plan.Campaign.Services.Manager.RunsContainers() {
		return Named(s.plan, target, holders(s.plan, target, changes))
	}
	if policy == campaign.RestartAll || s.findings == nil {
		return All(s.plan, target)
	}
	for path := range changes {
		if len(s.plan.Sources[path].Guards) == 0 {
			return All(s.plan, target) // the survey could not see who loads it
		}
	}
	return Named(s.plan, target, changes.Loaders(s.findings))
}
