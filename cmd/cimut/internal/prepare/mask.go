package prepare

import (
	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

// maskDiffs hides the secrets on the lines around each edit, which would go with its diff into every report.
func maskDiffs(p *plan.Plan, patterns []string, contents map[string][]byte) {
	masker, _ := secret.Compile(patterns) // loading the campaign has checked them
	for i := range p.Faults {
		f, mask := &p.Faults[i], masker.MaskCode
		for path := range f.Changes {
			if !python.IsSource(path, contents[path]) {
				mask = masker.Mask
			}
		}
		f.Diff = mask(f.Diff)
	}
}
