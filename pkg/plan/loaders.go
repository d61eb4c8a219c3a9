package plan

import (
	"cmp"
	"slices"

	"cimut/pkg/evidence"
)

// Loaders returns the services that load any of the changed files, sorted by name.
func (c Changes) Loaders(findings *evidence.Findings) []evidence.Service {
	var services []evidence.Service
	for path := range c {
		services = append(services, findings.Loaders[path]...)
	}
	slices.SortFunc(services, func(a, b evidence.Service) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(services, func(a, b evidence.Service) bool { return a.Name == b.Name })
}
